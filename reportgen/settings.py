"""Every option, declared once: this gives the flag, the TOML key and the keyword argument."""

import dataclasses
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen import options
from reportgen.errors import SettingsError, quoted, suggestion

DATA = "reading the data"
COLUMNS = "labels and scores"
THRESHOLD = "the threshold"
SAMPLE = "weights, sources and segments"
VALUE = "value and uncertainty"
WORDS = "what the report calls things"
LOOK = "the report's look"
GATE = "the release gate"


@dataclass(frozen=True)
class Option:
    group: str
    metavar: str | None  # None for a switch
    help: str
    parse: Callable[[Any], Any]
    repeatable: bool


def option(
    group: str,
    metavar: str | None,
    text: str,
    parse: Callable[[Any], Any] = options.text,
    default: Any = None,
) -> Any:
    declared = Option(group, metavar, text, parse, repeatable=default == ())
    return dataclasses.field(default=default, metadata={"option": declared})


def switch(group: str, text: str) -> Any:
    return option(group, None, text, options.boolean, False)


@dataclass(frozen=True)
class Settings:
    label: str | None = option(COLUMNS, "COL", "the actual class")
    score: tuple[str, ...] = option(
        COLUMNS,
        "[NAME=]COL",
        "a model's score. Repeat for several models; the first is the baseline. For many"
        " classes give a pattern such as 'prob_{}'",
        default=(),
    )
    predicted: str | None = option(COLUMNS, "COL", "predicted classes, alone or beside a score")
    positive: str | None = option(
        COLUMNS, "VALUE", "the class to find; needed unless labels are 0/1, true/false or yes/no"
    )
    one_vs_rest: bool = switch(COLUMNS, "with --positive: all other labels are negative")
    classes: tuple[str, ...] = option(
        COLUMNS, "A,B,C", "the classes, in the order of a probability vector", options.names, ()
    )
    score_is: str | None = option(
        COLUMNS,
        "KIND",
        "probability, percent, logit, confidence (of the predicted class) or rank (order only)",
        options.choice("probability", "percent", "logit", "confidence", "rank"),
    )
    lower_is_positive: bool = switch(COLUMNS, "low scores are flagged, as with scorecard points")

    threshold: tuple[str, ...] = option(
        THRESHOLD,
        "[NAME=]T",
        "a number, or a goal: max:f1, 'recall>=0.9', 'precision>=0.8', 'flagged_rate<=0.02'."
        " Default 0.5 for scores within 0..1, else max:informedness",
        default=(),
    )
    inclusive: bool = switch(THRESHOLD, "also flag a score that equals the threshold")
    tune_on: str | None = option(THRESHOLD, "VALUE", "the source on which a goal is met")

    weight: str | None = option(SAMPLE, "COL", "sampling weights")
    count: str | None = option(SAMPLE, "COL", "how many identical rows each row stands for")
    downsampled: str | None = option(
        SAMPLE, "[CLASS=]RATE", "the share of the majority class that was kept"
    )
    cluster: str | None = option(SAMPLE, "COL", "rows that belong together, such as a patient's")
    split: str | None = option(SAMPLE, "COL", "data sources, such as validation and holdout")
    primary: str | None = option(
        SAMPLE,
        "VALUE",
        "the summary's source. Default holdout or test, else the largest but training",
    )
    by: tuple[str, ...] = option(SAMPLE, "COL", "segments; repeatable", default=())
    min_group: int = option(
        SAMPLE, "N", "pool segments under N rows. Default 10", options.positive_integer, 10
    )

    payoff: dict[str, float] | None = option(
        VALUE, "tp=..,fp=..,fn=..,tn=..", "gain per case in each cell; costs are negative",
        options.payoff,
    )  # fmt: skip
    amount: str | None = option(VALUE, "COL", "money, or another amount, per row")
    prevalence: float | None = option(VALUE, "P", "the base rate expected in use", options.share)
    level: float = option(VALUE, "L", "of the intervals. Default 0.95", options.level, 0.95)

    where: tuple[str, ...] = option(
        DATA, "COL=VALUE", "keep only these rows; also COL!=VALUE; repeatable", default=()
    )
    drop_missing: bool = switch(DATA, "leave out and count rows that lack a needed value")
    truth: Path | None = option(DATA, "FILE", "take labels from this file, by --id", options.path)
    id: str | None = option(DATA, "COL", "the column that joins the two files")
    columns: tuple[str, ...] = option(
        DATA, "A,B,C", "the columns' names, for a file with no header", options.names, ()
    )
    sheet: str | None = option(DATA, "NAME", "the workbook's sheet")
    encoding: str = option(DATA, "NAME", "of a text file. Default utf-8", options.encoding, "utf-8")
    decimal: str | None = option(
        DATA, "MARK", "point or comma, where 1,234 can be read both ways",
        options.choice("point", "comma"),
    )  # fmt: skip
    date_order: str | None = option(
        DATA, "ORDER", "dmy or mdy, where 01/02/2024 can be read both ways",
        options.choice("dmy", "mdy"),
    )  # fmt: skip

    title: str | None = option(WORDS, "TEXT", "the report's title")
    release: str | None = option(WORDS, "NAME", "the release that it describes")
    unit: str | None = option(WORDS, "PLURAL", "what the rows are, such as patients")
    positive_name: str | None = option(WORDS, "TEXT", "as in '635 were readmitted'")
    negative_name: str | None = option(WORDS, "TEXT", "as in '965 were not readmitted'")
    meta: tuple[str, ...] = option(
        WORDS, "KEY=VALUE", "a fact to record; repeatable", options.pair, ()
    )
    notes: Path | None = option(WORDS, "FILE.md", "your own notes, in Markdown", options.path)

    logo: Path | None = option(LOOK, "FILE", "a PNG, JPEG or SVG picture to embed", options.path)
    accent: str | None = option(LOOK, "#RRGGBB", "the colour of links and rules", options.colour)
    sections: tuple[str, ...] = option(LOOK, "A,B,C", "show only these sections", options.names, ())
    paper: str | None = option(
        LOOK, "SIZE", "a4 (default) or letter", options.choice("a4", "letter")
    )
    templates: Path | None = option(LOOK, "DIR", "templates that override ours", options.path)

    lead: str | None = option(
        GATE, "MODEL", "the model that the summary and rules are about. Default the best challenger"
    )
    require: tuple[str, ...] = option(
        GATE, "RULE", "such as 'recall>=0.8' or 'roc_auc.low>=0.7'; repeatable", default=()
    )
    no_worse: tuple[str, ...] = option(
        GATE, "METRIC[:MARGIN]", "than the baseline, by more than the margin; repeatable",
        default=(),
    )  # fmt: skip
    baseline: Path | None = option(
        GATE,
        "REPORT",
        "a saved report, or an archive for its latest release that did not fail",
        options.path,
    )
    inconclusive: str | None = option(
        GATE, "VERDICT", "pass or fail, in place of exit code 3", options.choice("pass", "fail")
    )

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(self)
            if getattr(self, field.name) != field.default
        }


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in dataclasses.fields(Settings)}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def parse_settings(values: Mapping[str, Any], groups: Iterable[str] | None = None) -> Settings:
    """Check and convert options, whether they come as text or as Python values."""
    allowed = [name for name, each in OPTIONS.items() if groups is None or each.group in groups]
    parsed: dict[str, Any] = {}
    for name, value in values.items():
        if name not in allowed:
            raise SettingsError(
                f"There is no option {quoted(name)} here.{suggestion(name, allowed)}"
            )
        if value is None:
            continue
        declared = OPTIONS[name]
        try:
            parsed[name] = (
                options.repeated(value, declared.parse)
                if declared.repeatable
                else declared.parse(value)
            )
        except (ValueError, TypeError) as error:
            raise SettingsError(f"{flag(name)} {quoted(value)}: {error}.") from None
    keys = [item.partition("=")[0].strip() for item in parsed.get("meta", ())]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise SettingsError(f"--meta: the key {quoted(twice[0])} is given twice. Keep one.")
    return Settings(**parsed)


def over_config(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """What is given overrides the file. But rules add up, so that none is dropped unseen."""
    rules = {
        name: [*_repeated(name, stored[name]), *_repeated(name, given[name])]
        for name in ("require", "no_worse")
        if name in stored and name in given
    }
    return {**stored, **given, **rules}


def _repeated(name: str, value: Any) -> tuple[str, ...]:
    found: tuple[str, ...] = getattr(parse_settings({name: value}), name)
    return found


def read_config(file: str | os.PathLike[str]) -> dict[str, Any]:
    """The options in a TOML file, with `data` and `output`. Paths are relative to the file."""
    file = Path(file)
    try:
        table = tomllib.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}. Check --config.") from None
    except ValueError as error:
        raise SettingsError(f"{file}: this is not valid TOML. {error}.") from None
    known = [*OPTIONS, "data", "output"]
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = re.sub("[- ]", "_", key.strip().lower())
        if name not in known:
            raise SettingsError(f"{file}: unknown key {quoted(key)}.{suggestion(name, known)}")
        if name in values:
            raise SettingsError(f"{file}: the key {quoted(name)} is given twice. Keep one.")
        if name == "output":
            targets = value if isinstance(value, list) else [value]
            value = [each if each == "-" else str(file.parent / str(each)) for each in targets]
        elif name == "data" or OPTIONS[name].parse is options.path:
            value = str(file.parent / str(value))
        values[name] = value
    return values
