"""What each command does. Imports are local, so that a command loads only what it uses."""

import copy
import functools
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from reportgen import storage
from reportgen.cli.progress import progress
from reportgen.document import Evaluation, Gate, Notice, OverallVerdict
from reportgen.document.presentation import present
from reportgen.errors import PdfUnavailableError, SettingsError, as_flag
from reportgen.render.charts.renderer import helper_process
from reportgen.render.writers.targets import (
    REPORT_ENDINGS,
    STDOUT,
    check_targets,
    deliver,
    ending_of,
    render,
    renderer_for,
    warn_if_partial,
)
from reportgen.saved import loading
from reportgen.settings.options import (
    GATE,
    LOOK,
    OPTIONS,
    WORDS,
    Settings,
    over_config,
    parse_settings,
    read_config,
)
from reportgen.text.escaping import printable

Arguments = dict[str, Any]
EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
MOST_NOTICES = 10


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr)


def _settings(arguments: Arguments, groups: Iterable[str]) -> Settings:
    """Flags over the file. A command takes from the file only the options that concern it."""
    stored = read_config(arguments["config"]) if "config" in arguments else {}
    return parse_settings(
        {
            n: v
            for n, v in over_config(stored, arguments).items()
            if n in OPTIONS and OPTIONS[n].group in groups
        }
    )


def _announce(targets: Sequence[str]) -> None:
    for target in targets:
        if target != STDOUT:
            print(target, file=sys.stderr if STDOUT in targets else sys.stdout)


def _verdict(gate: Gate | None, targets: Sequence[str]) -> int:
    if gate is None:
        return 0
    from reportgen.findings.gate.gate_text import as_text

    print(as_text(gate), file=sys.stderr if STDOUT in targets else sys.stdout)
    for warning in gate.warnings:
        _say(f"warning: {warning}")
    return EXIT_CODES[gate.outcome]


def _account(evaluation: Evaluation) -> None:
    data = evaluation.data
    left_out = "; ".join(f"{count:,} {reason}" for reason, count in data.left_out.items())
    _say(
        f"{data.name}: {data.rows_read:,} rows read, {data.rows_used:,} used"
        + (f" (left out: {left_out})" if left_out else "")
    )
    for line in filter(None, (*data.understood, evaluation.sampling.weighting)):
        _say(f"  {line}")
    _findings(evaluation.verdict, evaluation.notices)


def _findings(verdict: OverallVerdict | None, notices: list[Notice]) -> None:
    if verdict:
        _say(f"verdict: {verdict.text}")
    for notice in notices[:MOST_NOTICES]:
        _say(f"notice: {notice.text}")
    if rest := notices[MOST_NOTICES:]:
        _say(f"notice: and {len(rest):,} more, in the report.")


def build(arguments: Arguments) -> int:
    config = arguments.pop("config", None)
    values = over_config(read_config(config) if config else {}, arguments)
    data, targets = values.pop("data", None), values.pop("output", None)
    settings = parse_settings(values)
    if data is None:
        raise SettingsError("Give the file of predictions: reportgen build scores.csv")
    targets = targets or [str(Path("output", f"{_stem(data)}.html"))]
    with (
        renderer_for(map(ending_of, targets)) as renderer,
        progress(2 + len(targets)) as step,
    ):
        from reportgen.inputs.readers.files import DataFile
        from reportgen.pipeline import build as evaluate
        from reportgen.tally.rows import tally_rows

        file = DataFile(data)
        inputs = [*file.paths, settings.truth, settings.notes, settings.baseline]
        check_targets(targets, inputs, (*REPORT_ENDINGS, ".xml"))

        def read() -> Any:
            step("Reading")
            tallied = tally_rows(file, settings)
            step("Counting")
            return tallied

        def rendered(ending: str) -> bytes:
            step(f"Writing {ending}")
            return render(evaluation, ending, renderer, settings.templates)

        evaluation = evaluate(read, settings)[0]
        deliver(targets, rendered)
    _account(evaluation)
    _announce(targets)
    return _verdict(evaluation.gate, targets)


def _stem(data: str) -> str:
    """scores.tsv.gz gives scores."""
    path = Path("report" if data == "-" else data).absolute()
    path = path.parent if set(path.name) & set("*?") else path
    if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip"):
        path = path.with_suffix("")
    return path.stem or "report"


def export(arguments: Arguments) -> int:
    path, targets = Path(arguments["report"]), arguments.get("output", [])
    if not targets:
        raise SettingsError("Say what to make, e.g. -o report.pdf.")
    settings = _settings(arguments, (WORDS, LOOK))
    check_targets(targets, [path, settings.notes], REPORT_ENDINGS)
    with renderer_for(map(ending_of, targets)) as renderer:
        evaluation = loading.read_report(path)
        evaluation.presentation = present(settings, evaluation.presentation)
        deliver(targets, lambda ending: render(evaluation, ending, renderer, settings.templates))
    _announce(targets)
    return 0


def check(arguments: Arguments) -> int:
    from reportgen.findings import conclusions
    from reportgen.findings.gate import gate_text
    from reportgen.releases.baseline import baseline_of

    path, targets = Path(arguments["report"]), arguments.get("output", [])
    check_targets(targets, [path], (".md", ".xml"))
    settings = _settings(arguments, (GATE,))
    gate = conclusions.check(loading.read_report(path), settings, baseline_of(settings))
    deliver(
        targets,
        lambda ending: (
            gate_text.as_junit(gate) if ending == ".xml" else gate_text.as_markdown(gate).encode()
        ),
    )
    return _verdict(gate, targets)


def compare(arguments: Arguments) -> int:
    paths = [Path(arguments[which]) for which in ("old", "new")]
    targets = arguments.get("output", [str(Path("output", "changes.html"))])
    settings = _settings(arguments, (WORDS, LOOK))
    check_targets(targets, paths, REPORT_ENDINGS)
    with renderer_for(map(ending_of, targets)) as renderer:
        from reportgen.releases.baseline import read_baseline
        from reportgen.releases.compare import compare as find_changes
        from reportgen.render.releases import ChangesReport

        old, new = read_baseline(paths[0]), read_baseline(paths[1], even_failed=True)
        changes = find_changes(old, new)
        for each in (old, new):
            warn_if_partial(each, "The comparison")
            each.presentation = present(settings, each.presentation)
        look = copy.copy(new.presentation)
        look.title, look.release = arguments.get("title"), arguments.get("release")
        deliver(
            targets, ChangesReport(changes, old, new, look, renderer, settings.templates).render
        )
    _findings(changes.verdict, changes.notices)
    _announce(targets)
    return 0


def archive(arguments: Arguments) -> int:
    with helper_process() as renderer:
        from reportgen.releases.archive import add_release, check_name, check_vacant
        from reportgen.render.releases import index_page

        path, folder = Path(arguments["report"]), Path(arguments["to"])
        content = storage.read_bytes(path)
        evaluation = loading.from_bytes(content, str(path))
        name = arguments.get("release", evaluation.presentation.release)
        if name is None:
            raise SettingsError("Name the release, e.g. --release v1.2.0.")
        check_name(name)
        check_vacant(folder, name, arguments["replace"])
        warn_if_partial(evaluation, "The release")
        files = {"report.json": storage.to_json(evaluation)}
        evaluation.presentation.release = evaluation.presentation.release or name
        is_page = not loading.is_json(content)
        files["report.html"] = content if is_page else render(evaluation, ".html", renderer, None)
        try:
            files["report.pdf"] = render(evaluation, ".pdf", renderer, None)
        except PdfUnavailableError as error:
            print(f"warning: the release has no PDF. {error.spelt(as_flag)}", file=sys.stderr)
        add_release(
            folder,
            name,
            evaluation,
            files,
            functools.partial(index_page, renderer),
            arguments["replace"],
        )
    print(folder / name)
    return 0


def index(arguments: Arguments) -> int:
    from reportgen.releases.archive import rebuild_index
    from reportgen.render.releases import index_page

    folder = Path(arguments["folder"])
    with helper_process() as renderer:
        rebuild_index(folder, functools.partial(index_page, renderer))
    print(folder / "index.html")
    return 0


def verify(arguments: Arguments) -> int:
    from reportgen.findings.words import plural
    from reportgen.releases.verify import verify as find_faults

    releases, faults = find_faults(Path(arguments["folder"]))
    for fault in faults:
        print(printable(fault))
    state = plural(len(faults), "fault") if faults else "all intact"
    print(f"{plural(releases, 'release')}, {state}.")
    return 1 if faults else 0


def demo(arguments: Arguments) -> int:
    from reportgen.render.assets import folder
    from reportgen.render.writers.pdf import load_weasyprint

    endings = [".html", ".pdf"]
    try:
        load_weasyprint()
    except PdfUnavailableError as error:
        print(f"warning: {error.spelt(as_flag)}", file=sys.stderr)
        endings.remove(".pdf")
    examples = folder("examples")
    for config in sorted(str(each) for each in examples.iterdir() if each.name.endswith(".toml")):
        targets = [str(Path(arguments["to"], Path(config).stem + ending)) for ending in endings]
        build({"config": config, "output": targets})
    return 0


COMMANDS: dict[str, Callable[[Arguments], int]] = {
    command.__name__: command
    for command in (build, export, check, compare, archive, index, verify, demo)
}
