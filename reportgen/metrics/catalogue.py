"""Every metric, defined once. A formula's text serves Python, the page, Vega and the appendix."""

import functools
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.errors import quoted, suggestion

NO_POSITIVES = "there are no positives"
NO_NEGATIVES = "there are no negatives"
ONE_CLASS = "only one class is present"
NONE_FLAGGED = "nothing is flagged"
EMPTY_MARGIN = "a row or column of the confusion table is empty"

# With a class rarer than this, accuracy misleads.
RARE = 0.2
# With positives rarer than this, all that matters happens among the very highest scores.
VERY_RARE = 0.02
# Past this, the probability is 1 as a float.
MOST_LOG_ODDS = 37

# Past this either way, F-beta is recall or precision to four digits.
MOST_BETA = 100

UNIT = (0.0, 1.0)
SIGNED = (-1.0, 1.0)
POSITIVE = (0.0, math.inf)
UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Metric:
    """All that is known of a metric apart from its value. `undefined` says why it may have none."""

    key: str
    name: str
    question: str
    # Over tp, fp, fn, tn, n and other keys. Empty where more than four counts are needed.
    formula: str = ""
    definition: str = ""
    style: str = "decimal"
    # 1 where more is better, -1 where less is, 0 where neither.
    direction: Literal[-1, 0, 1] = 1
    bounds: tuple[float, float] = UNIT
    synonyms: tuple[str, ...] = ()
    undefined: str = ONE_CLASS

    @property
    def at_threshold(self) -> bool:
        """Whether it moves with the threshold."""
        return self is AMOUNT_CAUGHT or (bool(self.formula) and self is not PREVALENCE)

    @property
    def in_text(self) -> str:
        """The name in the middle of a sentence."""
        keeps_capital = re.match(r"[A-Z][A-Z\d]|Gini|Brier|Cohen|Matthews", self.name)
        return self.name if keeps_capital else self.name[0].lower() + self.name[1:]


# fmt: off
AT_THRESHOLD = (
    Metric("recall", "Recall", "Of the actual positives, how many are caught?",
           "tp / (tp + fn)", style="percent", undefined=NO_POSITIVES,
           synonyms=("sensitivity", "true positive rate", "TPR")),
    Metric("precision", "Precision", "Of those flagged, how many are actual positives?",
           "tp / (tp + fp)", style="percent", undefined=NONE_FLAGGED,
           synonyms=("positive predictive value", "PPV")),
    Metric("specificity", "Specificity", "Of the actual negatives, how many are left alone?",
           "tn / (tn + fp)", style="percent", undefined=NO_NEGATIVES,
           synonyms=("true negative rate", "TNR")),
    Metric("accuracy", "Accuracy", "Of all the decisions, how many are right?",
           "(tp + tn) / n", style="percent"),
    Metric("f1", "F1", "Are recall and precision both high?",
           "2 * tp / (2 * tp + fp + fn)", synonyms=("F-score", "Dice coefficient"),
           undefined="there are no positives and nothing is flagged"),
    Metric("flagged_rate", "Share flagged", "How much work does the model make?",
           "(tp + fp) / n", style="percent", direction=0,
           synonyms=("alert rate", "selection rate")),
    Metric("fpr", "False positive rate", "Of the actual negatives, how many are flagged?",
           "fp / (fp + tn)", style="percent", direction=-1, undefined=NO_NEGATIVES,
           synonyms=("FPR", "fall-out")),
    Metric("fnr", "False negative rate", "Of the actual positives, how many are missed?",
           "fn / (fn + tp)", style="percent", direction=-1, undefined=NO_POSITIVES,
           synonyms=("FNR", "miss rate")),
    Metric("npv", "Negative predictive value",
           "Of those not flagged, how many are actual negatives?",
           "tn / (tn + fn)", style="percent", undefined="everything is flagged",
           synonyms=("NPV",)),
    Metric("balanced_accuracy", "Balanced accuracy",
           "How often is it right, if the classes count equally?",
           "(recall + specificity) / 2", style="percent"),
    Metric("informedness", "Informedness", "How far is it from guessing (0) to perfect (1)?",
           "recall + specificity - 1", bounds=SIGNED, synonyms=("Youden's J",)),
    Metric("markedness", "Markedness", "How much does a decision tell about the truth?",
           "precision + npv - 1", bounds=SIGNED, synonyms=("deltaP",),
           undefined="everything or nothing is flagged"),
    Metric("mcc", "Matthews correlation", "How closely do decisions follow the truth?",
           "(tp * tn - fp * fn) / sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))",
           bounds=SIGNED, synonyms=("MCC", "phi"), undefined=EMPTY_MARGIN),
    Metric("kappa", "Cohen's kappa", "How much of the agreement is beyond chance?",
           "2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))",
           bounds=SIGNED, undefined="truth and decisions are all of one class"),
    Metric("lift", "Lift", "How many times richer in positives are the flagged?",
           "precision / prevalence", style="ratio", bounds=POSITIVE,
           undefined="there are no positives or nothing is flagged"),
    Metric("lr_positive", "Positive likelihood ratio",
           "By what does a flag multiply the odds of a positive?",
           "recall / fpr", style="ratio", bounds=POSITIVE, synonyms=("LR+",),
           undefined="there are no false alarms, or no positives"),
    Metric("lr_negative", "Negative likelihood ratio",
           "By what does no flag multiply the odds of a positive?",
           "fnr / specificity", style="ratio", direction=-1, bounds=POSITIVE, synonyms=("LR-",),
           undefined="no negative is left alone, or there are no positives"),
)

PAYOFF = Metric(
    "payoff", "Payoff", "What are the decisions worth in all?",
    "tp * gain_tp + fp * gain_fp + fn * gain_fn + tn * gain_tn",
    style="count", bounds=UNBOUNDED, synonyms=("profit",))

# `review_tp` and `review_fp` are what the review threshold alone would flag.
WITH_REVIEW = (
    Metric("review_rate", "Share reviewed", "How much goes to a person?",
           "(reviewed_positives + reviewed_negatives) / n", style="percent", direction=-1,
           synonyms=("review rate",)),
    Metric("recall_with_review", "Recall with review",
           "Of the actual positives, how many are flagged or reviewed?",
           "(tp + reviewed_positives) / (tp + fn)", style="percent", undefined=NO_POSITIVES),
    # The reviewer is taken to be right, so a reviewed positive gains what a flagged one does.
    replace(PAYOFF, formula=f"{PAYOFF.formula} + reviewed_positives * (gain_tp - gain_fn)"
            " + (reviewed_positives + reviewed_negatives) * gain_review"),
)
REVIEW_RATE, RECALL_WITH_REVIEW, PAYOFF_WITH_REVIEW = WITH_REVIEW

PREVALENCE = Metric(
    "prevalence", "Base rate", "How common are positives?", "(tp + fn) / n",
    style="percent", direction=0, synonyms=("prevalence",))

# `odds` are those of the threshold, read as a probability.
NET_BENEFIT = Metric(
    "net_benefit", "Net benefit",
    "How many of 100 are caught, less the false alarms at the threshold's odds?",
    "(tp - fp * odds) / n", style="per100", bounds=(-math.inf, 1.0),
    undefined="the threshold is not a probability below 1")

# Refunds can take it outside its bounds.
AMOUNT_CAUGHT = Metric(
    "amount_caught", "Amount caught", "Of the actual positives' amount, how much is caught?",
    definition="Recall, with each case weighing its amount.", style="percent")

RANKING = (
    Metric("roc_auc", "ROC AUC", "How often does a positive rank ahead of a negative?",
           definition="The area under the ROC curve. Ties count half; 0.5 is chance.",
           synonyms=("AUC", "AUROC", "c-statistic")),
    Metric("gini", "Gini", "How far is the ranking from chance (0) to perfect (1)?",
           definition="Twice the ROC AUC, minus 1.", bounds=SIGNED,
           synonyms=("accuracy ratio", "Somers' D")),
    Metric("ks", "KS", "How far apart are the two classes' scores?",
           definition="The largest gap between recall and the false positive rate.",
           synonyms=("Kolmogorov-Smirnov",)),
    Metric("average_precision", "Average precision",
           "How precise is it, over all levels of recall?",
           definition="Precision summed over each step in recall, with no interpolation.",
           synonyms=("AP", "PR AUC"), undefined=NO_POSITIVES),
)

PROBABILITY = (
    Metric("brier", "Brier score", "How far are the probabilities from the outcomes?",
           definition="The mean squared difference between probability and outcome.",
           direction=-1),
    Metric("brier_skill", "Brier skill", "How much better is it than quoting the base rate?",
           definition="1 minus the Brier score over that of the base rate.",
           style="percent", bounds=(-math.inf, 1.0)),
    Metric("log_loss", "Log loss", "How surprising are the outcomes to the model?",
           definition="The mean of minus the natural logarithm of the actual class's probability.",
           direction=-1, bounds=POSITIVE, synonyms=("cross-entropy",)),
    Metric("ece", "Calibration error", "How far are predicted rates from observed ones?",
           definition="Their mean absolute gap in ten bins of equal width, by the bins' size.",
           direction=-1, synonyms=("ECE",)),
    Metric("calibration_slope", "Calibration slope",
           "Are the risks too extreme (under 1) or too timid (over 1)?",
           definition="The slope of a logistic fit of the outcome on the log odds.",
           direction=0, bounds=UNBOUNDED,
           undefined="the scores are constant or separate the classes, so no line fits"),
    Metric("calibration_intercept", "Calibration intercept",
           "Do the risks run high (under 0) or low (over 0)?",
           definition="The intercept of that fit with the slope fixed at 1.",
           direction=0, bounds=UNBOUNDED, synonyms=("calibration-in-the-large",)),
)

MULTICLASS = (
    Metric("f1_macro", "Macro F1", "How good is it if each class counts equally?",
           definition="The plain mean of the F1 of the classes or labels that have one."),
    Metric("f1_weighted", "Weighted F1", "How good is it if classes count by their size?",
           definition="The mean of the classes' F1, weighted by their size."),
    Metric("precision_macro", "Macro precision", "How far can each class's label be trusted?",
           definition="The plain mean of the classes' precision; one never predicted counts as 0.",
           style="percent"),
    *(Metric(f"top{k}_accuracy", f"Top-{k} accuracy",
             f"How often is the actual class among the {k} likeliest?",
             definition="Of classes with equal scores, the earlier counts as likelier.",
             style="percent") for k in (2, 3, 5)),
    Metric("roc_auc_ovr", "Macro ROC AUC", "How well is each class told from the rest?",
           definition="The plain mean of each class's ROC AUC against all the others."),
    Metric("roc_auc_ovo", "Pairwise ROC AUC", "How well is each pair of classes told apart?",
           definition="Hand and Till's mean over all pairs of classes."),
)

NO_LABELS = "no row has any label"
MULTILABEL = (
    Metric("f1_micro", "Micro F1", "Are recall and precision both high, over all the labels?",
           definition="F1 of the labels' tables added up.",
           undefined="no row has or trips any label"),
    Metric("recall_micro", "Micro recall", "Of the labels that apply, how many are caught?",
           definition="Recall of the labels' tables added up.", style="percent",
           undefined=NO_LABELS),
    Metric("precision_micro", "Micro precision", "Of the labels that are flagged, how many apply?",
           definition="Precision of the labels' tables added up.", style="percent",
           undefined=NONE_FLAGGED),
    Metric("subset_accuracy", "Exact matches", "How many rows have every label right?",
           definition="The share of rows with no label missed and none wrongly flagged.",
           style="percent", synonyms=("exact match", "exact match ratio")),
    Metric("hamming_loss", "Hamming loss", "Of all the decisions, how many are wrong?",
           definition="The wrong decisions over the rows times the labels.", style="percent",
           direction=-1),
    Metric("any_false_alarm", "Clean rows flagged",
           "Of the rows with no label, how many trip at least one?",
           definition="The false positive rate, with any label counting as positive.",
           style="percent", direction=-1, undefined="every row has a label"),
    Metric("average_precision_macro", "Macro average precision",
           "How precise is the ranking for the average label?",
           definition="The plain mean of the average precision of the labels that occur.",
           synonyms=("mAP", "mean average precision"), undefined=NO_LABELS),
    Metric("roc_auc_macro", "Mean ROC AUC", "How well is the average label ranked?",
           definition="The plain mean of the ROC AUC of the labels that some rows have and others"
           " lack.", undefined="no label is on some rows and off others"),
)

# What follows from recall and the false positive rate at another base rate.
RESTATED = (
    Metric("precision", "Precision", "Of those flagged, how many would be actual positives?",
           "recall * base_rate / (recall * base_rate + fpr * (1 - base_rate))",
           style="percent", undefined=EMPTY_MARGIN),
    Metric("npv", "Negative predictive value", "Of the others, how many would be actual negatives?",
           "specificity * (1 - base_rate) / (specificity * (1 - base_rate) + fnr * base_rate)",
           style="percent", undefined=EMPTY_MARGIN),
    Metric("flagged_rate", "Share flagged", "How much work would the model make?",
           "recall * base_rate + fpr * (1 - base_rate)", style="percent", direction=0),
)
# fmt: on


@functools.cache
def f_beta(key: object) -> Metric | None:
    """F-beta, for a key such as f2 or f0.5 that has beta in its shortest form."""
    found = re.fullmatch(r"f(\d+(?:\.\d+)?)", key) if isinstance(key, str) else None
    if not (found and 1 / MOST_BETA <= (beta := float(found[1])) <= MOST_BETA):
        return None
    if found[1] != f"{beta:g}" or beta == 1:
        return None
    square, times = round(beta * beta, 12), f"{max(beta, 1 / beta):.3g}"
    more, less = ("recall", "precision") if beta > 1 else ("precision", "recall")
    return replace(
        METRICS["f1"],
        key=found[0],
        name=found[0].upper(),
        question=f"Are both high, if {more} counts {times} times as much as {less}?",
        formula=f"{1 + square:.14g} * tp / ({1 + square:.14g} * tp + fp + {square:.14g} * fn)",
        synonyms=(),
    )


class Catalogue(dict[str, Metric]):
    """Metrics by key. F-beta is found for any beta, though it is not listed."""

    def __missing__(self, key: str) -> Metric:
        if found := f_beta(key):
            return found
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or f_beta(key) is not None

    def among(self, keys: Iterable[str], has_review: bool = False) -> list[Metric]:
        """Those with these keys in the catalogue's order, each F-beta after F1."""
        known = [key for key in dict.fromkeys(keys) if key in self]
        places = {key: at for at, key in enumerate(self)}
        known.sort(key=lambda key: (places.get(key, places["f1"]), key not in places, key))
        return [
            PAYOFF_WITH_REVIEW if has_review and key == "payoff" else self[key] for key in known
        ]


METRICS = Catalogue(
    (metric.key, metric)
    for metric in (
        *AT_THRESHOLD,
        REVIEW_RATE,
        RECALL_WITH_REVIEW,
        PAYOFF,
        NET_BENEFIT,
        AMOUNT_CAUGHT,
        PREVALENCE,
        *RANKING,
        *PROBABILITY,
        *MULTICLASS,
        *MULTILABEL,
    )
)

# Those that can share an axis that ends at 1.
CHARTABLE = [metric for metric in AT_THRESHOLD if metric.bounds[1] == 1]


def odds_at(threshold: float, kind: str) -> float:
    """The odds that a threshold stands for, on scores of this kind. NaN if there are none."""
    if kind == "logit":
        return math.exp(threshold) if threshold < MOST_LOG_ODDS else math.nan
    risk = threshold / 100 if kind == "percent" else threshold
    return risk / (1 - risk) if 0 <= risk < 1 else math.nan


def _bare(name: str) -> str:
    return re.sub(r"[\s_']|-(?=.)", "", name.casefold())


def find_metric(name: str) -> Metric:
    """The metric that a user means by its key, its name or a synonym."""
    for metric in METRICS.values():
        if _bare(name) in map(_bare, (metric.key, metric.name, *metric.synonyms)):
            return metric
    if found := re.fullmatch(r"f(?:beta)?=?(\d*[.,]?\d+)(?:score)?", _bare(name)):
        if (key := f"f{float(found[1].replace(',', '.')):g}") not in METRICS:
            raise ValueError(f"give a beta from {1 / MOST_BETA:g} to {MOST_BETA}, as in f2 or f0.5")
        return METRICS[key]
    if _bare(name) == "fbeta":
        raise ValueError("give beta as a number, as in f2 or f0.5")
    hint = suggestion(name, METRICS) or f" The metrics are {', '.join(METRICS)}."
    raise ValueError(f"there is no metric {quoted(name)}.{hint}")
