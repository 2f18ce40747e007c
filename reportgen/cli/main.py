"""The command line's grammar. A command's module is loaded once the arguments are good."""

import argparse
import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from reportgen.errors import ReportgenError, ReportgenWarning, as_flag, suggestion
from reportgen.settings.options import GATE, LOOK, OPTIONS, WORDS
from reportgen.settings.parsers import names
from reportgen.text.escaping import printable
from reportgen.version import VERSION

PURPOSE = "Turn a classifier's scored predictions into one self-contained report."
EXAMPLE = "scores.csv --label churned --score risk -o report.html -o report.pdf"
EXIT_CODES = (
    "exit codes: 0 done or passed, 1 a check failed, 2 bad input or usage, 3 inconclusive,\n"
    "  4 a fault in reportgen"
)
FIRST = "all that a first report needs"
REPORT = "a saved .json or .html report"
SHARED_MODULES = {"index": "archive", "verify": "archive"}
OWN_FAULT, INTERRUPTED = 4, 130


class Once(argparse.Action):
    """argparse itself would keep the last of two values, and drop the first without a word."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: Any,
        values: Any,
        option_string: Any = None,
    ) -> None:
        if getattr(namespace, self.dest) is not self.default:
            parser.error(f"{self.option_strings[-1]} is given twice. Keep one")
        setattr(namespace, self.dest, True if self.nargs == 0 else values)


class Parser(argparse.ArgumentParser):
    """Refuses an option that is given twice, and suggests one of its own for a slip."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, Once)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        # A command would otherwise hand these up to the main parser, which knows no flag of it.
        found, unknown = super().parse_known_args(args, namespace)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}", self._hint(unknown))
        return found, unknown

    def _hint(self, unknown: list[str]) -> str:
        typed = next((each.partition("=")[0] for each in unknown if each.startswith("--")), "")
        if typed in map(as_flag, OPTIONS):
            return f" {typed} is an option of reportgen build."
        own = [flag for each in self._actions for flag in each.option_strings]
        # Where another command's flag is nearer, that was meant.
        hint = suggestion(typed, own)
        return hint if hint == suggestion(typed, [*own, *map(as_flag, OPTIONS)]) else ""

    def error(self, message: str, hint: str = "") -> NoReturn:
        self.exit(2, f"error: {printable(message)}.{hint} See {self.prog} --help.\n")


def _add_options(parser: argparse.ArgumentParser, groups: Iterable[str] | None = None) -> None:
    for name, option in OPTIONS.items():
        if groups is None or option.group in groups:
            kind: dict[str, Any] = {"metavar": option.metavar} if option.metavar else {"nargs": 0}
            if option.repeatable and option.parse is not names:
                kind["action"] = "append"
            section = _section(parser, FIRST if name in ("label", "score") else option.group)
            section.add_argument(as_flag(name), help=option.help, **kind)


def _section(parser: argparse.ArgumentParser, title: str) -> Any:
    """The part of --help with this title, which is made when it is first asked for."""
    known = [each for each in parser._action_groups if each.title == title]
    return known[0] if known else parser.add_argument_group(title)


def make_parser() -> argparse.ArgumentParser:
    """Every command with its options."""
    plain: dict[str, Any] = {
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,
    }
    parser = Parser(
        prog="reportgen",
        description=f"example:\n  reportgen build {EXAMPLE}\n\n{PURPOSE}",
        epilog=EXIT_CODES,
        **plain,
    )
    parser.add_argument("--version", action="version", version=f"reportgen {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(
        name: str, usage: str, summary: str, example: str, formats: str = ""
    ) -> argparse.ArgumentParser:
        made = commands.add_parser(
            name,
            help=summary,
            usage=f"reportgen {name} {usage}",
            prog=f"reportgen {name}",
            description=f"example:\n  reportgen {name} {example}",
            epilog=EXIT_CODES,
            add_help=False,
            **plain,
        )
        first = _section(made, FIRST) if name == "build" else made
        others = _section(made, "general") if name == "build" else made
        others.add_argument("-h", "--help", action="help", help="show this help")
        if formats:
            first.add_argument(
                "-o",
                "--output",
                action="append",
                metavar="FILE",
                help=f"{formats}; - prints Markdown; repeatable",
            )
            others.add_argument(
                "--config",
                metavar="FILE.toml",
                help="options from a file; flags override them, and add to its rules",
            )
        if ".html" in formats:
            others.add_argument("--open", nargs=0, help="show the page in your browser")
        return made

    formats = "its ending picks the format: .html, .pdf, .json or .md"
    with_junit = f"{formats}, or .xml for the gate's JUnit"
    build = command(
        "build", "DATA [options]", "make a report from predictions", EXAMPLE, with_junit
    )
    build.add_argument(
        "data",
        nargs="?",
        metavar="DATA",
        help="a CSV, Parquet, Feather, JSON or xlsx file; a folder or glob; - for standard input",
    )
    _add_options(build)

    export = command(
        "export",
        "REPORT -o FILE [options]",
        "make another format from a saved report",
        "report.html -o report.pdf --paper letter",
        with_junit,
    )
    export.add_argument("report", metavar="REPORT", help=REPORT)
    export.add_argument(
        "--threshold",
        action="append",
        metavar=OPTIONS["threshold"].metavar,
        help="restate it as a what-if, at a number or a goal that its stored counts can meet",
    )
    _add_options(export, (WORDS, LOOK))

    check = command(
        "check",
        "REPORT [rules]",
        "gate a saved report on rules",
        "report.json --require 'recall>=0.8' --baseline archive --no-worse roc_auc:0.01",
        "also write the verdicts: .md, or .xml for JUnit",
    )
    check.add_argument("report", metavar="REPORT", help=REPORT)
    _add_options(check, (GATE,))

    compare = command(
        "compare",
        "OLD NEW [options]",
        "report what changed between two reports",
        "v1.html v2.html -o changes.html",
        formats,
    )
    compare.add_argument(
        "old",
        metavar="OLD",
        help=f"{REPORT}, or an archive for its latest release that did not fail",
    )
    compare.add_argument("new", metavar="NEW", help=REPORT)
    _add_options(compare, (WORDS, LOOK))

    archive = command(
        "archive",
        "REPORT --release NAME --to DIR",
        "keep a report in an archive of releases",
        "report.html --release v1.2.0 --to archive",
    )
    archive.add_argument("report", metavar="REPORT", help=REPORT)
    archive.add_argument(
        "--release", metavar="NAME", help="default: the release that the report names"
    )
    archive.add_argument("--to", metavar="DIR", required=True, help="the archive; made if need be")
    archive.add_argument(
        "--replace", nargs=0, default=False, help="overwrite a release of this name"
    )
    archive.add_argument(
        "--templates", metavar="DIR", type=Path, help="the templates that the report was made with"
    )

    for name, summary in (
        ("verify", "find changed or missing files in an archive"),
        ("index", "rebuild an archive's index from its folders"),
    ):
        command(name, "DIR", summary, "archive").add_argument("folder", metavar="DIR")
    demo = command("demo", "[--to DIR]", "make the example reports", "--to output")
    demo.add_argument("--to", metavar="DIR", default="output", help="default: output")
    return parser


def _joined_negatives(arguments: Sequence[str]) -> list[str]:
    """argparse takes a value such as -1e-3 for a flag, unless it is joined on with =."""
    joined: list[str] = []
    for argument in arguments:
        if joined and joined[-1] == "--threshold" and argument[:1] == "-" and argument[1:2] != "-":
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    text = message.spelt(as_flag) if isinstance(message, ReportgenWarning) else message
    print(f"warning: {text}", file=sys.stderr)


def run() -> int:
    """The console script. It is short-lived, and hunting cycles would slow a PDF by a sixth."""
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # no BLAS is used, and idle threads spin
    code = main()
    gc.freeze()  # spares the last collection, at exit
    return code


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and turn whatever goes wrong into a message and an exit code."""
    parser = make_parser()
    given = vars(
        parser.parse_args(_joined_negatives(sys.argv[1:] if arguments is None else arguments))
    )
    if not (command := given.pop("command")):
        parser.print_help(sys.stderr)
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        module = importlib.import_module(f"reportgen.cli.{SHARED_MODULES.get(command, command)}")
        work: Callable[[dict[str, Any]], int] = getattr(module, command)
        with warnings.catch_warnings():
            warnings.simplefilter("always", ReportgenWarning)
            warnings.showwarning = _show_warning
            return work({name: value for name, value in given.items() if value is not None})
    except ReportgenError as error:
        print(f"error: {error.spelt(as_flag)}", file=sys.stderr)
        return 2
    except MemoryError:
        print(
            "error: there is not enough memory for this data. Let an engine count it, with"
            " --engine duckdb. See docs/large-data.md.",
            file=sys.stderr,
        )
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except Exception:
        # Python's own code would be 1, which says that a check failed.
        import traceback

        traceback.print_exc()
        print(
            "error: this is a fault in reportgen. Please report the lines above.", file=sys.stderr
        )
        return OWN_FAULT
