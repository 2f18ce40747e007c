"""reportgen build: a report from predictions."""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportgen.cli import console
from reportgen.cli.console import Arguments
from reportgen.cli.progress import progress
from reportgen.document import Evaluation
from reportgen.errors import SettingsError
from reportgen.render.writers.targets import check_targets, deliver, writers_for
from reportgen.settings.options import Settings, over_config, parse_settings, read_config


def build(arguments: Arguments) -> int:
    """Evaluate a file, and write each format. The exit code is the gate's."""
    config = arguments.pop("config", None)
    values = over_config(read_config(config) if config else {}, arguments)
    data, targets = values.pop("data", None), values.pop("output", None)
    values.pop("open", None)
    settings = parse_settings(values)
    if data is None:
        raise SettingsError("Give the file of predictions: reportgen build scores.csv")
    targets = targets or [str(Path("output", f"{_stem(data)}.html"))]
    page = console.page_to_open(targets, arguments)
    with (
        writers_for(targets, settings.templates) as writers,
        progress(2 + len(targets)) as step,
        _stopped_gently() if settings.engine else contextlib.nullcontext(),
    ):
        # These load while the chart renderer starts.
        from reportgen.cli import summary
        from reportgen.inputs.readers.files import DataFile
        from reportgen.pipeline import build as evaluate
        from reportgen.pipeline import tally_file

        file = DataFile(data)
        inputs = [*file.paths, settings.truth, settings.notes, settings.baseline]
        check_targets(targets, inputs, "report")

        def read(final: Settings) -> Any:
            step("Reading")
            tallied = tally_file(file, final)
            step("Counting")
            return tallied

        evaluation, contents = evaluate(read, settings)[0], {}
        for ending, writer in writers.items():
            step(f"Writing {ending}")
            contents[ending] = writer.report(evaluation)
        deliver(targets, contents)
    _account(evaluation)
    console.announce(targets)
    summary.of_report(evaluation)
    code = 0 if evaluation.gate is None else console.say_gate(evaluation.gate, targets)
    console.open_page(page)
    return code


@contextlib.contextmanager
def _stopped_gently() -> Iterator[None]:
    """A job that is cancelled ends as on Ctrl-C, which removes an engine's temporary files."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _stem(data: str) -> str:
    """scores.tsv.gz gives scores."""
    path = Path("report" if data == "-" else data).absolute()
    path = path.parent if set(path.name) & set("*?") else path
    if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip"):
        path = path.with_suffix("")
    return path.stem or "report"


def _account(evaluation: Evaluation) -> None:
    data = evaluation.data
    left_out = "; ".join(f"{count:,} {reason}" for reason, count in data.left_out.items())
    console.say(
        f"{data.name}: {data.rows_read:,} rows read, {data.rows_used:,} used"
        + (f" (left out: {left_out})" if left_out else "")
    )
    for line in filter(None, (*data.understood, evaluation.sampling.weighting)):
        console.say(f"  {line}")
