"""The segments that a model serves worst, among those that differ by more than noise."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.document import Evaluation, Result
from reportgen.findings.words import conditions, has_band, in_plain_words, isolated, size_of
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.rates import Rate, as_rate, p_between
from reportgen.tasks.task import task_of
from reportgen.text.formats import percent

# ROC AUC's interval says little about its far tail with fewer rows of a class.
FEWEST_FOR_RANKING = 10
PLACES = {
    "segment": "where {conditions}",
    "pool": "in the small groups of {column}, taken together",
}
# Not "most": the segment that is surely furthest behind need not have the worst figure.
TITLES = {
    **dict.fromkeys(("recall", "recall_with_review", "recall_micro"), "misses more"),
    **dict.fromkeys(("fpr", "any_false_alarm"), "raises more false alarms"),
    "roc_auc": "ranks less well",
    "accuracy": "errs more",
}


@dataclass(frozen=True)
class Weakness:
    """`harm` is how far the segment is behind the whole at least: by its interval's near end."""

    result: Result
    metric: str
    elsewhere: float
    harm: float
    p: float
    is_behind: bool


def weak_metrics(evaluation: Evaluation) -> list[str]:
    """Those in which a weakness is looked for. Under a band, a reviewed positive is not missed."""
    swap = {"recall": "recall_with_review"} if has_band(evaluation) else {}
    return [swap.get(key, key) for key in task_of(evaluation).weak_segments]


def weaknesses(evaluation: Evaluation, whole: Result) -> list[Weakness]:
    """The worst segment for misses and for false alarms, the greater harm first.

    Then the one that ranks worst, if it is another. Significance decides whether to speak, and
    harm the order: p would pick large groups, and the point value tiny ones.
    """
    tests = [
        test
        for column in evaluation.segment_columns
        for key in weak_metrics(evaluation)
        for test in against_the_rest(
            evaluation, evaluation.segments(whole.model, whole.split, column), key
        )
    ]
    # Bonferroni's rule, over every model's tests, since any of them would be printed.
    bar = (1 - evaluation.level) / max(len(tests), 1) / len(evaluation.models)
    worst: dict[str, Weakness] = {}
    for test in sorted(tests, key=lambda each: (each.metric == "roc_auc", -each.harm)):
        if test.is_behind and test.p < bar:
            worst.setdefault(test.metric, test)
    ranking = worst.pop("roc_auc", None)
    found = list(worst.values())
    if ranking and all(each.result is not ranking.result for each in found):
        found.append(ranking)
    return found


def against_the_rest(evaluation: Evaluation, parts: list[Result], key: str) -> Iterator[Weakness]:
    """Each part that can be judged on a rate, against the others together."""
    known = [
        (result, rate, size)
        for result in parts
        if (size := judged_size(result, key, evaluation.sampling.weighted))
        and (rate := as_rate(result.metrics[key], evaluation.level))
    ]
    total = sum(size for _, _, size in known)
    hits = sum(size * rate.value for _, rate, size in known)
    squares = sum(size**2 / rate.trials for _, rate, size in known)
    direction = METRICS[key].direction
    for result, rate, size in known:
        # The others' mean rate, with Kish's effective number of trials.
        spread = squares - size**2 / rate.trials
        if spread <= squares * 1e-12:
            continue
        mean = min(max((hits - size * rate.value) / (total - size), 0), 1)
        rest, own = Rate(mean, (total - size) ** 2 / spread), result.metrics[key]
        near_end = (own.high if direction > 0 else own.low) or 0
        harm = (hits / total - near_end) * direction
        is_behind = (mean - rate.value) * direction > 0
        yield Weakness(result, key, mean, harm, p_between(rate, rest), is_behind)


def judged_size(result: Result, key: str, weighted: bool) -> float:
    """What a segment counts for among the others, or 0 if it can't be judged."""
    if own := result.over_labels:
        return own.clean if key == "any_false_alarm" else own.cells.tp + own.cells.fn
    if (cells := result.counts) is None:
        return size_of(result)
    cases = (result.row_counts or cells) if weighted else cells
    if key == "roc_auc" and min(cases.tp + cases.fn, cases.fp + cases.tn) < FEWEST_FOR_RANKING:
        return 0
    return cells.fp + cells.tn if key == "fpr" else cells.tp + cells.fn


def wording(evaluation: Evaluation) -> dict[str, str]:
    """The sentences by metric and their places, with blanks that the page's script fills too."""
    said = dict(PLACES)
    for key in weak_metrics(evaluation):
        what = in_plain_words(evaluation, key, "{own}")
        said[key] = (
            f"The model {TITLES[key]} {{place}}: there {what}, against {{elsewhere}} elsewhere."
        )
    return said


def place_of(result: Result) -> str:
    """where region is “north”."""
    blanks = {"column": isolated(result.column), "conditions": conditions(result.segment or {})}
    return PLACES["pool" if result.pooled else "segment"].format(**blanks)


def sentence(evaluation: Evaluation, weakness: Weakness) -> str:
    """Where the model is weak, and how that compares with the other segments."""
    result, key, said = weakness.result, weakness.metric, wording(evaluation)
    place = place_of(result)
    own = percent(result.metrics[key].value or 0)
    return said[key].format(place=place, own=own, elsewhere=percent(weakness.elsewhere))
