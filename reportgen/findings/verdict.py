"""Is a model better than its baseline? Which metrics decide that, and the answer in words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import msgspec

from reportgen.document import Difference, Estimate, Evaluation, OverallVerdict, Result, Verdict
from reportgen.errors import SettingsError, joined, listed, option, quoted, suggestion
from reportgen.findings.words import named
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.differences import judge, unpaired_difference
from reportgen.tasks.task import task_of
from reportgen.text import formats
from reportgen.text.names import find_name

# Between reports of different sizes, a payoff is compared for this many rows.
PAYOFF_ROWS = 1000
# What a model that is better by the deciding metrics may still do worse.
DRAWBACKS = {
    "roc_auc": "it ranks less well",
    "recall": "at its threshold it catches fewer",
    "fpr": "at its threshold it raises more false alarms",
}


@dataclass
class Contest:
    """Two results, with new minus old for each metric that both have."""

    report: Evaluation
    new: Result
    old: Result
    differences: Mapping[str, Difference]

    def deciding(self, ruled: Iterable[str]) -> dict[str, int]:
        """The metrics that decide, each with 1 if more is better and -1 if less is.

        The payoff, else those that the user's goal or rules name, else the one that ranks.
        """
        asked: dict[str, int] = {}
        for goal in (m.tuned_for for m in self.report.models if m.tuned_for and m.goal_given):
            asked[goal.best] = goal.objective.direction
            # Past a limit that both models meet, more of its metric is not what was asked for.
            sides = (self.new, self.old)
            if goal.rate and not all(goal.met_by(r.metrics[goal.rate].value) for r in sides):
                asked[goal.rate] = goal.sign
        asked |= {key: METRICS[key].direction for key in ruled if METRICS[key].direction}
        for choice in ({"payoff": 1}, asked, {task_of(self.report).main: 1}):
            if known := {key: way for key, way in choice.items() if key in self.differences}:
                return known
        return {"balanced_accuracy": 1}

    def stands(self, key: str) -> Verdict | None:
        """One metric's verdict, with no allowance for the others."""
        if key not in self.differences:
            return None
        own = msgspec.structs.replace(self.differences[key])
        judge([(own, METRICS[key].direction)], self.report.level)
        return own.verdict


def _judged(contests: list[Contest], ruled: list[str], level: float) -> list[dict[str, Verdict]]:
    """All the deciding metrics of all the contests are one family of tests."""
    families = [
        {
            key: (msgspec.structs.replace(contest.differences[key]), direction)
            for key, direction in contest.deciding(ruled).items()
        }
        for contest in contests
    ]
    judge([test for family in families for test in family.values()], level)
    return [{key: test[0].verdict or "unclear" for key, test in own.items()} for own in families]


def unpaired(new: Result, old: Result, level: float) -> dict[str, Difference]:
    """New minus old for each metric that both have, as independent samples."""
    shared = (key for key in new.metrics if key in old.metrics)
    return {key: unpaired_difference(new.metrics[key], old.metrics[key], level) for key in shared}


def _challenges(evaluation: Evaluation, split: str | None) -> list[Contest]:
    baseline, *challengers = (evaluation.result(each.name, split) for each in evaluation.models)
    contests = []
    for result in challengers:
        # An engine gives no paired test.
        paired = evaluation.comparison(result.model, split)
        differences = paired.metrics if paired else unpaired(result, baseline, evaluation.level)
        contests.append(Contest(evaluation, result, baseline, differences))
    return contests


def best_challenger(evaluation: Evaluation, ruled: list[str]) -> str:
    """By the first deciding metric, among those that are worse on the fewest of the others."""
    contests = _challenges(evaluation, evaluation.primary)

    def merit(judged: tuple[Contest, dict[str, Verdict]]) -> tuple[int, float]:
        contest, verdicts = judged
        (key, direction), *others = contest.deciding(ruled).items()
        value = contest.new.metrics[key].value
        losses = sum(verdicts[other] == "worse" for other, _ in others)
        return -losses, -float("inf") if value is None else value * direction

    ranked = sorted(
        zip(contests, _judged(contests, ruled, evaluation.level), strict=True),
        key=merit,
        reverse=True,
    )
    return ranked[0][0].new.model if ranked else evaluation.models[0].name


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
    evaluation: Evaluation, split: str | None, ruled: list[str]
) -> dict[str, OverallVerdict]:
    """Each challenger's verdict on one source."""
    contests = _challenges(evaluation, split)
    return {
        contest.new.model: _verdict(
            contest,
            verdicts,
            named(contest.new.model),
            f"the baseline, {named(contest.old.model)},",
        )
        for contest, verdicts in zip(
            contests, _judged(contests, ruled, evaluation.level), strict=True
        )
    }


def between_models(evaluation: Evaluation, ruled: list[str]) -> OverallVerdict | None:
    """The lead against the baseline or, if it is the baseline, against its best challenger."""
    if not (contests := _challenges(evaluation, evaluation.primary)):
        return None
    lead, first = evaluation.lead_model, evaluation.models[0].name
    challenger = best_challenger(evaluation, ruled) if lead == first else lead
    at = [contest.new.model for contest in contests].index(challenger)
    contest, verdicts, name = (
        contests[at],
        _judged(contests, ruled, evaluation.level)[at],
        named(challenger),
    )
    picked = len(contests) > 1 and (lead == first or not evaluation.lead_given)
    name += f", which leads the {len(contests)} challengers here," if picked else ""
    if lead != first:
        return _verdict(contest, verdicts, name, f"the baseline, {named(first)},")
    opposite: dict[Verdict, Verdict] = {"better": "worse", "worse": "better", "unclear": "unclear"}
    turned = {
        key: Difference(each.value and -each.value, None, None, p=each.p)
        for key, each in contest.differences.items()
    }
    return _verdict(
        Contest(evaluation, contest.old, contest.new, turned),
        {key: opposite[verdict] for key, verdict in verdicts.items()},
        named(first),
        name,
    )


def between_reports(
    new: Evaluation, now: Result, old: Evaluation, before: Result, ruled: list[str]
) -> OverallVerdict:
    """It says whatever makes the two results unlike, apart from the model."""
    ours, theirs = (_at_standard_size(each, new.payoff == old.payoff) for each in (now, before))
    contest = Contest(new, ours, theirs, unpaired(ours, theirs, new.level))
    release = old.presentation.release
    origin = f"release {named(release)}" if release else "the baseline report"
    verdict = _verdict(
        contest,
        _judged([contest], ruled, new.level)[0],
        named(now.model),
        f"{named(before.model)} of {origin}",
        f" for every {PAYOFF_ROWS:,} rows",
    )
    if (now.split or "").casefold() != (before.split or "").casefold():
        data = ["undivided" if r.split is None else named(r.split) for r in (now, before)]
        verdict.text += f" This holds {data[0]} data against {data[1]} data."
    if thresholds := differing_thresholds(now, before):
        verdict.text += f" The threshold is {thresholds}."
    return verdict


def differing_thresholds(new: Result, old: Result) -> str:
    """ "0.4 against 0.5", or nothing where they agree or decide nothing."""
    if not new.counts or new.threshold is None or old.threshold in (None, new.threshold):
        return ""
    return f"{formats.exact(new.threshold)} against {formats.show(old.threshold, 'exact')}"


def _at_standard_size(result: Result, same_gains: bool) -> Result:
    """A total would mostly show the change in the number of rows, or in the gains."""
    metrics = dict(result.metrics)
    if (total := metrics.pop("payoff", None)) and result.counts and same_gains:
        scale = PAYOFF_ROWS / sum(msgspec.structs.astuple(result.counts))
        value, low, high = (each and each * scale for each in (total.value, total.low, total.high))
        metrics["payoff"] = Estimate(value, low, high)
    return msgspec.structs.replace(result, metrics=metrics)


def _respect(keys: list[str], report: Evaluation) -> str:
    if keys == [task_of(report).main]:
        return task_of(report).better_at
    return "in " + joined([METRICS[key].in_text for key in keys])


def _verdict(
    contest: Contest, verdicts: dict[str, Verdict], model: str, baseline: str, size: str = ""
) -> OverallVerdict:
    better, worse = ([k for k in verdicts if verdicts[k] == each] for each in ("better", "worse"))
    outcome: Literal["better", "worse", "mixed", "unclear"] = (
        "mixed" if better and worse else "better" if better else "worse" if worse else "unclear"
    )
    keys = worse or better or list(verdicts)
    respect = f" {_respect(keys, contest.report)}"
    if keys == ["payoff"]:
        now, before = (
            formats.show(each.metrics["payoff"].value, "whole")
            for each in (contest.new, contest.old)
        )
        baseline = baseline.removesuffix(",")
        respect = f": its decisions are worth {now}{size}, against {before}"
    if all(contest.differences[key].value is None for key in verdicts):
        text = f"{model} can't be compared with {baseline} on this data."
    elif outcome == "unclear":
        text = f"It is too close to call whether {model} is better than {baseline}{respect}."
    elif outcome == "mixed":
        gain = _respect(better, contest.report)
        text = f"{model} is better than {baseline} {gain}, but worse{respect}."
    else:
        text = f"{model} is {outcome} than {baseline}{respect}."
        text += _other_side(contest, outcome, verdicts)
    return OverallVerdict(contest.new.model, contest.old.model, outcome, keys[0], verdicts, text)


def _other_side(contest: Contest, outcome: str, decided: Mapping[str, Verdict]) -> str:
    """What points the other way among the plainest metrics. A payoff has weighed the errors."""
    if outcome == "worse":
        at_threshold = all(METRICS[key].formula for key in decided)
        ranks_better = at_threshold and contest.stands("roc_auc") == "better"
        return " It ranks better, so another threshold may suit it." if ranks_better else ""
    keys = ["roc_auc"] if "payoff" in decided else [key for key in DRAWBACKS if key not in decided]
    drawbacks = [DRAWBACKS[key] for key in keys if contest.stands(key) == "worse"]
    return f" But {joined(drawbacks)}." if drawbacks else ""
