"""Every option, declared once: this gives the flag, the TOML key and the keyword argument."""

import dataclasses
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.errors import SettingsError, option, quoted, suggestion
from reportgen.settings import parsers, rules, values

DATA = "reading the data"
COLUMNS = "labels and scores"
THRESHOLD = "the threshold"
SAMPLE = "weights, sources and segments"
MISTAKES = "where the mistakes are"
VALUE = "value and uncertainty"
WORDS = "what the report calls things"
LOOK = "the report's look"
GATE = "the release gate"


@dataclass(frozen=True)
class Option:
    """How one option is shown in --help, and parsed."""

    group: str
    metavar: str | None  # None for a switch
    help: str
    parse: Callable[[Any], Any]
    repeatable: bool


def declare(
    group: str,
    metavar: str | None,
    text: str,
    parse: Callable[[Any], Any] = parsers.text,
    default: Any = None,
) -> Any:
    """A field of Settings. A default of () makes the option repeatable."""
    declared = Option(group, metavar, text, parse, repeatable=default == ())
    return dataclasses.field(default=default, metadata={"option": declared})


def switch(group: str, text: str) -> Any:
    """A field of Settings that is off unless it is given."""
    return declare(group, None, text, parsers.boolean, False)


@dataclass(frozen=True)
class Settings:
    """Every option's parsed value. Make one with `parse_settings`."""

    label: tuple[str, ...] = declare(
        COLUMNS, "COL", "the actual class. Repeat where a row can have several labels", default=()
    )
    score: tuple[str, ...] = declare(
        COLUMNS,
        "[NAME=]COL",
        "a model's score. Repeat for several models; the first is the baseline. For many"
        " classes give a pattern such as 'prob_{}'",
        default=(),
    )
    predicted: str | None = declare(COLUMNS, "COL", "predicted classes, alone or beside a score")
    positive: str | None = declare(
        COLUMNS, "VALUE", "the class to find; needed unless labels are 0/1, true/false or yes/no"
    )
    one_vs_rest: bool = switch(COLUMNS, "with --positive: all other labels are negative")
    classes: tuple[str, ...] = declare(
        COLUMNS, "A,B,C", "the classes, in the order of a probability vector", parsers.names, ()
    )
    score_is: str | None = declare(
        COLUMNS,
        "KIND",
        "probability, percent, logit, confidence (of the predicted class) or rank (order only)",
        parsers.choice("probability", "percent", "logit", "confidence", "rank"),
    )
    lower_is_positive: bool = switch(COLUMNS, "low scores are flagged, as with scorecard points")

    threshold: tuple[values.Threshold, ...] = declare(
        THRESHOLD,
        "[NAME=]T",
        "a number, or a goal: max:f1, 'recall>=0.9', 'precision>=0.8', 'flagged_rate<=0.02'."
        " Default 0.5 for scores within 0..1, else max:informedness",
        values.threshold,
        (),
    )
    review: tuple[values.Threshold, ...] = declare(
        THRESHOLD,
        "[NAME=]T",
        "a second threshold or goal, such as 'review_rate<=0.05'. Rows past it that are not"
        " flagged go to a person",
        values.review,
        (),
    )
    inclusive: bool = switch(THRESHOLD, "also flag a score that equals the threshold")
    tune_on: str | None = declare(THRESHOLD, "VALUE", "the source on which a goal is met")

    weight: str | None = declare(SAMPLE, "COL", "sampling weights")
    count: str | None = declare(SAMPLE, "COL", "how many identical rows each row stands for")
    downsampled: values.Downsampling | None = declare(
        SAMPLE, "[CLASS=]RATE", "the share of the majority class that was kept", values.downsampling
    )
    cluster: str | None = declare(SAMPLE, "COL", "rows that belong together, such as a patient's")
    split: str | None = declare(SAMPLE, "COL", "data sources, such as validation and holdout")
    fold: tuple[str, ...] = declare(
        SAMPLE, "COL", "cross-validation folds. Repeat it for a column that names the repeat",
        default=(),
    )  # fmt: skip
    primary: str | None = declare(
        SAMPLE,
        "VALUE",
        "the summary's source. Default holdout or test, else the largest but training",
    )
    by: tuple[str, ...] = declare(
        SAMPLE, "COL", "segments; repeatable. A+B crosses two columns", default=()
    )
    reference: tuple[values.Fact, ...] = declare(
        SAMPLE, "COL=VALUE", "the group that others are held against. Default the largest",
        values.fact, (),
    )  # fmt: skip
    bands: tuple[values.Bands, ...] = declare(
        SAMPLE,
        "COL=E1,E2",
        "where to cut a numeric --by column, or day, week, month, quarter or year for dates."
        " Default as in --baseline, else by the data",
        values.bands,
        (),
    )
    min_group: int = declare(
        SAMPLE, "N", "pool segments under N rows. Default 10", parsers.positive_integer, 10
    )

    search: tuple[str, ...] = declare(
        MISTAKES, "A,B,C", "look for weak slices in these columns; '*' is all that have no role",
        parsers.names, (),
    )  # fmt: skip
    examples: int | None = declare(
        MISTAKES, "N", "list the N worst mistakes of each kind. The report then holds those rows",
        parsers.positive_integer,
    )  # fmt: skip
    show: tuple[str, ...] = declare(
        MISTAKES, "COL", "a column of those rows; repeatable", default=()
    )

    payoff: dict[str, float] | None = declare(
        VALUE, "tp=..,fp=..,fn=..,tn=..",
        "gain per case in each cell, and review=.. per review; costs are negative", parsers.payoff,
    )  # fmt: skip
    amount: str | None = declare(VALUE, "COL", "money, or another amount, per row")
    prevalence: float | None = declare(VALUE, "P", "the base rate expected in use", parsers.share)
    level: float = declare(VALUE, "L", "of the intervals. Default 0.95", parsers.level, 0.95)

    where: tuple[values.Condition, ...] = declare(
        DATA, "COL=VALUE", "keep only these rows; also COL!=VALUE; repeatable", values.condition, ()
    )
    drop_missing: bool = switch(DATA, "leave out and count rows that lack a needed value")
    truth: Path | None = declare(DATA, "FILE", "take labels from this file, by --id", Path)
    id: str | None = declare(
        DATA, "COL", "names a case: pairs two reports, finds repeats and joins --truth"
    )
    columns: tuple[str, ...] = declare(
        DATA, "A,B,C", "the columns' names, for a file with no header", parsers.names, ()
    )
    engine: str | None = declare(
        DATA, "NAME", "duckdb or spark: let it count Parquet or CSV that is too large for memory",
        parsers.choice("duckdb", "spark"),
    )  # fmt: skip
    sheet: str | None = declare(DATA, "NAME", "the workbook's sheet")
    encoding: str = declare(
        DATA, "NAME", "of a text file. Default utf-8", parsers.encoding, "utf-8"
    )
    decimal: str | None = declare(
        DATA, "MARK", "point or comma, where 1,234 can be read both ways",
        parsers.choice("point", "comma"),
    )  # fmt: skip
    date_order: str | None = declare(
        DATA, "ORDER", "dmy or mdy, where 01/02/2024 can be read both ways",
        parsers.choice("dmy", "mdy"),
    )  # fmt: skip

    title: str | None = declare(WORDS, "TEXT", "the report's title")
    release: str | None = declare(WORDS, "NAME", "the release that it describes")
    unit: str | None = declare(WORDS, "PLURAL", "what the rows are, such as patients")
    positive_name: str | None = declare(WORDS, "TEXT", "as in '635 were readmitted'")
    negative_name: str | None = declare(WORDS, "TEXT", "as in '965 were not readmitted'")
    meta: tuple[values.Fact, ...] = declare(
        WORDS, "KEY=VALUE", "a fact to record; repeatable", values.fact, ()
    )
    notes: Path | None = declare(WORDS, "FILE.md", "your own notes, in Markdown", Path)

    logo: Path | None = declare(LOOK, "FILE", "a PNG, JPEG or SVG picture to embed", Path)
    accent: str | None = declare(LOOK, "#RRGGBB", "the colour of links and rules", parsers.colour)
    sections: tuple[str, ...] = declare(
        LOOK, "A,B,C", "these sections, in this order; all stands for the rest", parsers.names, ()
    )
    paper: str | None = declare(
        LOOK, "SIZE", "a4 (default) or letter", parsers.choice("a4", "letter")
    )
    templates: Path | None = declare(LOOK, "DIR", "templates that override ours", Path)

    lead: str | None = declare(
        GATE, "MODEL", "the model that the summary and rules are about. Default the best challenger"
    )
    require: tuple[rules.GateRule, ...] = declare(
        GATE, "RULE", "such as 'recall>=0.8' or 'roc_auc.low>=0.7'; repeatable",
        rules.requirement, (),
    )  # fmt: skip
    no_worse: tuple[rules.GateRule, ...] = declare(
        GATE, "METRIC[:MARGIN]", "than the baseline, by more than the margin; repeatable",
        rules.no_worse, (),
    )  # fmt: skip
    baseline: Path | None = declare(
        GATE,
        "REPORT",
        "a saved report, or an archive for its latest release that did not fail",
        Path,
    )
    inconclusive: str | None = declare(
        GATE, "VERDICT", "pass or fail, in place of exit code 3", parsers.choice("pass", "fail")
    )

    @property
    def gate_rules(self) -> list[rules.GateRule]:
        """The requirements and then the no-worse rules, each once."""
        given = {rule.title: rule for rule in (*self.require, *self.no_worse)}
        return [each for rule in given.values() for each in (rule, *rule.also)]

    @property
    def ruled_metrics(self) -> list[str]:
        """Those that a rule wants high or low. One on a gap only wants the groups alike, and one
        on a label says nothing of the labels together."""
        rules = (rule for rule in self.gate_rules if not (rule.relative or "label" in rule.scope))
        return [rule.metric.key for rule in rules]

    @property
    def named_metrics(self) -> list[str]:
        """All that a goal or a rule names."""
        goals = (each.goal for each in (*self.threshold, *self.review) if each.goal)
        return [*(goal.best for goal in goals), *(rule.metric.key for rule in self.gate_rules)]

    @property
    def divides_labels(self) -> bool:
        """Each label's own segments would multiply the results, so only a rule brings them in."""
        return any({"label", "by"} <= rule.scope.keys() for rule in self.gate_rules)

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(self)
            if getattr(self, field.name) != field.default
        }


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in dataclasses.fields(Settings)}


def parse_settings(given: Mapping[str, Any], groups: Iterable[str] | None = None) -> Settings:
    """Check and convert options, whether they come as text or as Python values."""
    allowed = [name for name, each in OPTIONS.items() if groups is None or each.group in groups]
    for name in given:
        if name not in allowed:
            raise SettingsError(
                f"There is no option {quoted(name)} here.{suggestion(name, allowed)}"
            )
    settings = Settings(**{n: _parse(n, value) for n, value in given.items() if value is not None})
    keys = [each.key for each in settings.meta]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise SettingsError(
            f"{option('meta')}: the key {quoted(twice[0])} is given twice. Keep one."
        )
    _check_gains(settings)
    if settings.baseline and not settings.no_worse:
        raise SettingsError(
            f"{option('baseline')} needs a rule to apply: add {option('no_worse', 'METRIC')}."
        )
    return settings


def _check_gains(settings: Settings) -> None:
    if not (gains := settings.payoff):
        return
    if gains["fn"] > gains["tp"] and gains["fp"] > gains["tn"]:
        raise SettingsError(
            f"{option('payoff')}: both kinds of mistake pay more than being right. Costs are"
            " negative, as in fn=-50,fp=-3."
        )
    if "review" in gains and not settings.review:
        raise SettingsError(
            f"{option('payoff')} prices a review, but nothing is reviewed. Add"
            f" {option('review', 'T')}."
        )
    goals = (each.goal for each in (*settings.threshold, *settings.review) if each.goal)
    if settings.review and "review" not in gains and any(each.best == "payoff" for each in goals):
        raise SettingsError(
            f"{option('payoff')} has no price for a review, so the best would be to review all that"
            " is in doubt. Add one, such as review=-2, or review=0 if it is free."
        )


def _parse(name: str, value: Any) -> Any:
    declared, found = OPTIONS[name], []
    item = value  # an error shows the one that is wrong
    try:
        if not declared.repeatable:
            return declared.parse(value)
        for item in parsers.items(value, with_commas=declared.parse is parsers.names):
            found.append(declared.parse(item))
    except (ValueError, TypeError) as error:
        stop = "" if str(error).endswith((".", "?")) else "."
        raise SettingsError(f"{option(name, item)}: {error}{stop}") from None
    return tuple(found)


def over_config(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """What is given overrides the file. But rules add up, so that none is dropped unseen."""
    both = {
        name: parsers.items(stored[name]) + parsers.items(given[name])
        for name in ("require", "no_worse")
        if name in stored and name in given
    }
    return {**stored, **given, **both}


def read_config(file: str | os.PathLike[str]) -> dict[str, Any]:
    """The options in a TOML file, with `data` and `output`. Paths are relative to the file."""
    file = Path(file)
    try:
        table = tomllib.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}. Check {option('config')}.") from None
    except ValueError as error:
        raise SettingsError(f"{file}: this is not valid TOML. {error}.") from None
    known = [*OPTIONS, "data", "output"]
    stored: dict[str, Any] = {}
    for key, value in table.items():
        name = re.sub("[- ]", "_", key.strip().lower())
        if name not in known:
            raise SettingsError(f"{file}: unknown key {quoted(key)}.{suggestion(name, known)}")
        if name in stored:
            raise SettingsError(f"{file}: the key {quoted(name)} is given twice. Keep one.")
        if name == "output":
            targets = value if isinstance(value, list) else [value]
            value = [each if each == "-" else str(file.parent / str(each)) for each in targets]
        elif name == "data" or OPTIONS[name].parse is Path:
            value = str(file.parent / str(value))
        stored[name] = value
    return stored
