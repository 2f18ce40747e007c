"""The findings in plain words. HTML, PDF and Markdown all say them alike."""

from reportgen.document import (
    Cells,
    Comparison,
    Drift,
    Evaluation,
    MulticlassResult,
    OverallVerdict,
    Result,
)
from reportgen.findings.class_summary import class_summary
from reportgen.findings.comparison import of_models
from reportgen.findings.notices import MOVES
from reportgen.findings.verdict import against_first_model, differing_thresholds
from reportgen.findings.words import isolated, named, plural
from reportgen.metrics.catalogue import RARE
from reportgen.render.text import label_sentences, review_sentences
from reportgen.render.text.wording import (
    more_or_chance,
    of_all,
    origin,
    rule_words,
    some,
    the_model,
)
from reportgen.render.view import View
from reportgen.stats.rates import Rate, p_against_value
from reportgen.text import formats
from reportgen.text.formats import exact_percent, percent, whole

VERDICTS = {
    "better": "better",
    "worse": "worse",
    "mixed": "mixed",
    "unclear": "too close to call",
    None: "",
}
# Of a setting's values, such as thousands of labels.
MOST_LISTED = 40


def outcome(view: View) -> str:
    """Of 1,600 patients, 635 were readmitted. The model flagged 1,018 and was right about 512."""
    if view.result.over_labels:
        return label_sentences.outcome(view)
    if classes := view.result.classes:
        total, right = (summary := class_summary(view.evaluation)).total, summary.right
        return (
            f"{of_all(view, total)} in {len(classes):,} classes, {the_model(view)} named the right"
            f" class for {whole(right)}. It was wrong about {some(total - right)}."
        )
    words, positives, flagged = view.words, view.value("positives"), view.value("flagged")
    size = of_all(view, view.value("n"))
    start = f"{size}, {some(positives)} {words.were(positives)} {words.positive}."
    if view.result.review:
        return f"{start} {review_sentences.actions(view)}"
    hits = f" and was right about {some(view.counts.tp)}" if flagged else ""
    missed = f" It missed {some(view.counts.fn)}." if positives else ""
    return f"{start} {the_model(view, starts=True)} flagged {some(flagged)}{hits}.{missed}"


def against_nothing(view: View) -> str:
    """What could be had without a model. With a review band it is what the reviewers add, and with
    several labels what becomes of the rows that have none."""
    if view.result.over_labels:
        return label_sentences.clean_rows(view) + label_sentences.reviews(view)
    if view.result.review:
        return review_sentences.worth_of_review(view)
    if view.result.classes:
        summary = class_summary(view.evaluation)
        trivial = summary.largest_size / summary.total
        start = f"Always answering {named(view.result.classes[summary.largest])} would"
        # A sign test on the rows where only one of the two is right.
        differing = summary.gained + summary.lost
        independent = (view.result.effective_rows or summary.total) / summary.total
        rate = Rate(summary.gained / (differing or 1), differing * independent)
        is_sure = p_against_value(rate, 0.5) < 1 - view.evaluation.level
    else:
        trivial, positives = float(view.trivial.value("accuracy")), view.value("positives")
        start = "Flagging no one would"
        if 0 < view.value("prevalence") < RARE and view.value("flagged"):
            # Accuracy would favour doing nothing, however useful the model is.
            by_chance = view.value("flagged * prevalence")
            about = f"about {whole(round(by_chance))}" if by_chance > 0.5 else "none, most likely"
            return (
                f"{start} miss all {whole(positives)}. Picking {whole(view.value('flagged'))} at"
                f" random would catch {about}."
            )
        if positives:
            start += f" miss all {whole(positives)}"
            start += ". Flagging everyone would" if view.trivial.tp else " and"
        # The two differ only on the rows where the model gives the other answer. So it is right
        # more often exactly if it is right on more than half of those.
        on_those = view.result.metrics["npv" if view.trivial.tp else "precision"]
        is_sure = not (on_those.low or 0) <= 0.5 <= (1 if on_those.high is None else on_those.high)
    start += f" be right {percent(trivial)} of the time"
    accuracy = view.result.metrics["accuracy"].value or 0
    if abs(accuracy - trivial) < 1e-12:
        return f"{start}, as often as the model."
    if not is_sure:
        return f"{start}. The model's {percent(accuracy)} is not clearly different."
    how = "more" if accuracy > trivial else "less"
    return f"{start}. The model is right {how} often: {percent(accuracy)}."


def threshold_origin(view: View, brief: bool = False) -> str:
    """`brief` is for the PDF's first page, which names no metric by an acronym."""
    return origin(view.model, brief)


def threshold_rule(view: View, brief: bool = False) -> str:
    """Which rows are flagged, and which go to review."""
    return _flag_rule(view, brief) + review_sentences.rule(view)


def _flag_rule(view: View, brief: bool) -> str:
    result = view.result
    if result.over_labels:
        return label_sentences.rule(view, brief)
    if isinstance(result, MulticlassResult):
        is_given = view.model.kind == "labels" or "predicted" in view.evaluation.settings
        return "" if is_given else "The answer is the class with the highest score."
    if result.threshold is None:
        return "The data holds decisions and no scores, so there is no threshold to move."
    text = (
        f"A row is flagged when its score is {rule_words(view)} {formats.exact(result.threshold)},"
        f" {threshold_origin(view, brief)}.{_missed_limit(view)}"
    )
    if not (ties := result.rows_on_threshold):
        return text if ties is None or brief else f"{text} No row sits exactly on it."
    sit, are = ("sits", "is") if ties == 1 else ("sit", "are")
    flagged = "flagged" if view.rule.inclusive else "not flagged"
    return f"{text} {plural(ties, 'row')} {sit} exactly on it and {are} {flagged}."


def _missed_limit(view: View) -> str:
    """A limit that was met on the tuning data need not hold on this."""
    if not ((goal := view.model.tuned_for) and goal.limited):
        return ""
    if (value := view.result.metrics[goal.limited.key].value) is None or goal.met_by(value):
        return ""
    limit = exact_percent(goal.limit)
    return f" Here {goal.limited.in_text} is {percent(value)}, which misses the {limit}."


def worth(evaluation: Evaluation, result: Result) -> str:
    """The payoff, unless the verdict has given it, and the share of the amount that is caught."""
    parts, old = [], rival(evaluation, result)
    is_said = old and evaluation.verdict and evaluation.verdict.metric == "payoff"
    if (payoff := result.metrics.get("payoff")) and not is_said:
        parts.append(f"Its decisions are worth {formats.show(payoff.value, 'whole')}.")
    if result.amounts and result.amounts.caught.value is not None:
        column = named(str(evaluation.settings.get("amount")))
        text = f"By {column}, it catches {percent(result.amounts.caught.value)}"
        text += " outright" * bool(result.review)
        if old and old.amounts and old.amounts.caught.value is not None:
            text += f", against {percent(old.amounts.caught.value)} for {named(old.model)}"
        parts.append(text + ".")
    return " ".join(parts)


def rival(evaluation: Evaluation, lead: Result) -> Result | None:
    """The report's other model that the verdict holds the lead against."""
    if len(evaluation.models) == 1 or not evaluation.verdict:
        return None
    return evaluation.result(evaluation.verdict.baseline, lead.split)


def verdicts(evaluation: Evaluation, split: str | None) -> dict[str, OverallVerdict]:
    """Each challenger's, on one source."""
    return against_first_model(evaluation, split, evaluation.gated_metrics)


def decision_change(evaluation: Evaluation, result: Result) -> str:
    """What the lead does differently from the model that the verdict holds it against."""
    if not (other := rival(evaluation, result)):
        return ""
    if result.over_labels:
        return label_sentences.decision_change(evaluation, other, result)
    own = evaluation.comparison(result.model, result.split)
    paired = own or evaluation.comparison(other.model, result.split)
    old, new = other.counts, result.counts
    if not (old and new):
        # Only an engine or a what-if gives none, and neither compares models of many classes.
        assert paired and paired.changes
        right, wrong = paired.changes.newly_right, paired.changes.newly_wrong
        gained, lost = (right, wrong) if own else (wrong, right)
        return (
            f"It puts right {some(gained)} that {named(other.model)} gets wrong, and gets wrong"
            f" {some(lost)} that it gets right."
        )
    tests = of_models(evaluation, other, result).metrics
    caught, raised = (
        more_or_chance(change, noun, tests[key].p, evaluation)
        for change, noun, key in (
            (new.tp - old.tp, "positive", "recall"),
            (new.fp - old.fp, "false alarm", "fpr"),
        )
    )
    thresholds = differing_thresholds(result, other)
    start = f"At their own thresholds, {thresholds}, it" if thresholds else "It"
    rest = review_sentences.change(evaluation, other, result) or _at_equal_workload(
        evaluation, own, old
    )
    return f"{start} catches {caught} and raises {raised}.{rest}"


def _at_equal_workload(evaluation: Evaluation, found: Comparison | None, old: Cells) -> str:
    flagged, equal = old.tp + old.fp, found.equal_flagged if found else None
    # Ties can keep the model from flagging nearly as many.
    if not (equal and flagged) or abs(equal.counts.tp + equal.counts.fp - flagged) > flagged / 200:
        return ""
    caught = more_or_chance(equal.counts.tp - old.tp, "positive", equal.changes.p, evaluation)
    return f" If both flagged {whole(flagged)}, it would catch {caught}."


def release_change(old: View, new: View, name: str) -> str:
    """In rates, since two reports may cover different numbers of rows."""

    def now_and_before(key: str) -> tuple[str, str]:
        now, before = (formats.show(v.result.metrics[key].value, "percent") for v in (new, old))
        return now, f"({before} before)"

    if isinstance(new.result, MulticlassResult):
        return "{} names the right class {} of the time {}.".format(
            named(name), *now_and_before("accuracy")
        )
    if new.result.over_labels:
        return (
            "{} gets every label right for {} of the {unit} {}, and catches {} of the labels that"
            " apply {}."
        ).format(
            named(name), *now_and_before("subset_accuracy"), *now_and_before("recall_micro"),
            unit=new.words.unit,
        )  # fmt: skip
    (caught, was_caught), (alarms, was_alarms) = map(now_and_before, ("recall", "fpr"))
    text = (
        f"{named(name)} catches {caught} of those that {new.words.verb} {new.words.positive}"
        f" {was_caught}, and also flags {alarms} of the others {was_alarms}."
    )
    if old.result.review or new.result.review:
        now, before = (_share_reviewed(each.result) for each in (new, old))
        missed, was_missed = (_share_allowed(each.result) for each in (new, old))
        text += (
            f" It sends {now} to review ({before} before), and lets {missed} of the positives"
            f" through ({was_missed} before)."
        )
    return text


def _share_allowed(result: Result) -> str:
    caught = result.metrics["recall_with_review" if result.review else "recall"].value
    return formats.show(None if caught is None else 1 - caught, "percent")


def _share_reviewed(result: Result) -> str:
    return percent(result.metrics["review_rate"].value or 0) if result.review else "none"


def drift(found: Drift) -> str:
    how = MOVES[found.moved] if found.alarm else "not clearly shifted"
    return (
        f"The scores have {how}: the population stability index is {formats.decimal(found.psi)},"
        f" over {found.bins} bins near the old report's deciles, with half a case added to each."
    )


def setting(value: object) -> str:
    if isinstance(value, dict):
        return ",".join(f"{key}={setting(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        more = [f"and {len(value) - MOST_LISTED:,} more"] * (len(value) > MOST_LISTED)
        return ", ".join([*map(setting, value[:MOST_LISTED]), *more])
    if value is None or isinstance(value, bool):
        return "on" if value else formats.DASH
    return formats.exact(value) if isinstance(value, float) else isolated(str(value))


def settings(evaluation: Evaluation) -> str:
    return "; ".join(f"{name}: {setting(value)}" for name, value in evaluation.settings.items())
