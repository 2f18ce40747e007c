"""Is a model better than its baseline? Which metrics decide that, and the answer in words."""

from typing import Literal

import msgspec

from reportgen.document import Difference, Estimate, Evaluation, OverallVerdict, Result
from reportgen.errors import SettingsError, joined, listed, option, quoted, suggestion
from reportgen.findings.changes.class_mix import WITHIN_CLASSES, changed_mix
from reportgen.findings.changes.deciding import Verdicts, deciding, other_side, with_its_price
from reportgen.findings.changes.unscored import more_unscored
from reportgen.findings.comparison import Pair, judge_together, of_models, of_results
from reportgen.findings.matching import leading_pair
from reportgen.findings.pairing import Side
from reportgen.findings.words import named
from reportgen.metrics.catalogue import METRICS
from reportgen.tasks.task import task_of
from reportgen.text import formats
from reportgen.text.names import find_name

# Between reports of different sizes, a payoff is compared for this many rows.
PAYOFF_ROWS = 1000
# Where the mix of classes has changed, the first of these that both reports have decides.
STEADY = ("roc_auc", "roc_auc_macro", "balanced_accuracy", "any_false_alarm")


def _challenges(
    report: Evaluation, split: str | None, ruled: list[str], reverse: bool = False
) -> list[tuple[Pair, Verdicts]]:
    """Each challenger against the baseline, or the `reverse`. They are one family of tests."""
    first, *others = (report.result(each.name, split) for each in report.models)
    pairs = [of_models(report, *((r, first) if reverse else (first, r))) for r in others]
    verdicts = judge_together(((p, deciding(report, p, ruled)) for p in pairs), report.level)
    return [(p, with_its_price(report, p, own)) for p, own in zip(pairs, verdicts, strict=True)]


def best_challenger(report: Evaluation, ruled: list[str]) -> str:
    """By the first deciding metric, among those that are worse on the fewest of the others."""

    def merit(judged: tuple[Pair, Verdicts]) -> tuple[int, float]:
        pair, verdicts = judged
        key, direction = next(iter(deciding(report, pair, ruled).items()))
        value = pair.new.metrics[key].value
        losses = sum(each == "worse" for other, each in verdicts.items() if other != key)
        return -losses, -float("inf") if value is None else value * direction

    challenges = _challenges(report, report.primary, ruled)
    return max(challenges, key=merit)[0].new.model if challenges else report.models[0].name


def named_model(typed: str, evaluation: Evaluation) -> str:
    """The model that --lead means."""
    names = [model.name for model in evaluation.models]
    if (found := find_name(typed, names)) is None:
        evaluation.need("models")
        raise SettingsError(
            f"{option('lead')}: there is no model {quoted(typed)}.{suggestion(typed, names)}"
            f" The models are {listed(names)}."
        )
    return found


def against_first_model(
    report: Evaluation, split: str | None, ruled: list[str]
) -> dict[str, OverallVerdict]:
    """Each challenger's verdict on one source."""
    baseline = f"the baseline, {named(report.models[0].name)},"
    return {
        pair.new.model: _verdict(report, pair, verdicts, named(pair.new.model), baseline)
        for pair, verdicts in _challenges(report, split, ruled)
    }


def between_models(report: Evaluation, ruled: list[str]) -> OverallVerdict | None:
    """The lead against the baseline or, if it is the baseline, against its best challenger."""
    first, *others = (model.name for model in report.models)
    if not others:
        return None
    is_first = report.lead_model == first
    challenger = best_challenger(report, ruled) if is_first else report.lead_model
    pair, verdicts = _challenges(report, report.primary, ruled, is_first)[others.index(challenger)]
    name = named(challenger)
    if len(others) > 1 and (is_first or not report.lead_given):
        name += f", which leads the {len(others)} challengers here,"
    sides = (named(first), name) if is_first else (name, f"the baseline, {named(first)},")
    return _verdict(report, pair, verdicts, *sides)


def between_reports(old: Evaluation, new: Evaluation, ruled: list[str]) -> OverallVerdict:
    """The new report's lead against its counterpart, with whatever else makes the two unlike."""
    has_bands = bool(new.lead.review), bool(old.lead.review)
    same_price = not all(has_bands) or new.review_payoff == old.review_payoff
    same_gains = new.payoff == old.payoff and same_price
    before, now = (_comparable(r, same_gains, any(has_bands)) for r in leading_pair(old, new))
    sides = Side(old, before), Side(new, now)
    pair = of_results(*sides, payoff_rows=PAYOFF_ROWS)
    keys = deciding(new, pair, ruled)
    if moved := changed_mix(*sides, keys):
        # What the mix alone has moved says nothing of the model.
        steady = [k for k in (*keys, *STEADY) if k in WITHIN_CLASSES and k in pair.metrics]
        keys = {
            key: METRICS[key].direction for key in [k for k in steady if k in keys] or steady[:1]
        }
    verdicts = with_its_price(new, pair, judge_together([(pair, keys)], new.level)[0])
    verdict = _verdict(new, pair, verdicts, *_names(*sides), f" for every {PAYOFF_ROWS:,} rows")
    sentences = [verdict.text[0].upper() + verdict.text[1:]]
    if (now.split or "").casefold() != (before.split or "").casefold():
        data = ["undivided" if r.split is None else named(r.split) for r in (now, before)]
        sentences.append(f"This holds {data[0]} data against {data[1]} data.")
    if thresholds := differing_thresholds(now, before):
        sentences.append(f"The threshold is {thresholds}.")
    if reviews := differing_reviews(now, before):
        sentences.append(f"The review threshold is {reviews}.")
    if unscored := more_unscored(old, new):
        sentences.append(f"But {unscored}, which may be the hard ones.")
    verdict.text = " ".join([*sentences, moved]).rstrip()
    return verdict


def _names(old: Side, new: Side) -> tuple[str, str]:
    """What a sentence calls the new side and the old. One name for both would tell nothing."""
    release, own = (each.report.presentation.release for each in (old, new))
    origin = f"release {named(release)}" if release else "the baseline report"
    if old.result.model != new.result.model or len(old.report.models + new.report.models) > 2:
        return named(new.result.model), f"{named(old.result.model)} of {origin}"
    model = f"release {named(own)}" if own and own != release else "this model"
    return model, origin if release else "that of the baseline report"


def differing_thresholds(new: Result, old: Result) -> str:
    """ "0.4 against 0.5", or nothing where they agree or decide nothing."""
    if not new.counts or new.threshold is None or old.threshold in (None, new.threshold):
        return ""
    return f"{formats.exact(new.threshold)} against {formats.show(old.threshold, 'exact')}"


def differing_reviews(new: Result, old: Result) -> str:
    """The same of their review thresholds, where either has one."""
    now, before = (formats.exact(r.review.threshold) if r.review else "none" for r in (new, old))
    return "" if now == before else f"{now} against {before}"


def _comparable(result: Result, same_gains: bool, has_band: bool) -> Result:
    """A total would mostly show the change in the number of rows, or in the gains. And against a
    review band, a report without one catches only what it flags."""
    metrics = dict(result.metrics)
    if has_band:
        metrics.setdefault("recall_with_review", metrics["recall"])
    if (total := metrics.pop("payoff", None)) and result.counts and same_gains:
        scale = PAYOFF_ROWS / sum(msgspec.structs.astuple(result.counts))
        parts = total.value, total.low, total.high, total.expected
        value, low, high, expected = (each and each * scale for each in parts)
        metrics["payoff"] = Estimate(value, low, high, expected=expected)
    return msgspec.structs.replace(result, metrics=metrics)


def _respect(keys: list[str], report: Evaluation) -> str:
    if keys == [task_of(report).main]:
        return task_of(report).better_at
    return "in " + joined([METRICS[key].in_text for key in keys])


def _verdict(
    report: Evaluation, pair: Pair, verdicts: Verdicts, model: str, baseline: str, size: str = ""
) -> OverallVerdict:
    better, worse = ([k for k in verdicts if verdicts[k] == each] for each in ("better", "worse"))
    outcome: Literal["better", "worse", "mixed", "unclear"] = (
        "mixed" if better and worse else "better" if better else "worse" if worse else "unclear"
    )
    keys = worse or better or list(verdicts)
    respect = f" {_respect(keys, report)}"
    if keys == ["payoff"]:
        now, before = (
            formats.show(each.metrics["payoff"].value, "whole") for each in (pair.new, pair.old)
        )
        baseline = baseline.removesuffix(",")
        respect = f": its decisions are worth {now}{size}, against {before}"
    if all(pair.metrics[key].value is None for key in verdicts):
        text = f"{model} can't be compared with {baseline} on this data."
    elif outcome == "unclear":
        text = f"It is too close to call whether {model} is better than {baseline}{respect}."
    elif outcome == "mixed":
        gain = _respect(better, report)
        text = f"{model} is better than {baseline} {gain}, but worse{respect}."
    else:
        text = f"{model} is {outcome} than {baseline}{respect}."
    if outcome != "mixed":
        text += other_side(report, pair, outcome, verdicts)
    if outcome == "unclear" and all(
        _only_folds_doubt(pair.metrics[key], report.level) for key in verdicts
    ):
        text += " The cases alone would settle it, but the folds are too few, or vary too much."
    return OverallVerdict(pair.new.model, pair.old.model, outcome, keys[0], verdicts, text)


def _only_folds_doubt(change: Difference, level: float) -> bool:
    tests = change.over_cases, change.over_folds
    cases, folds = (bool(each and each.p is not None and each.p < 1 - level) for each in tests)
    return cases and not folds
