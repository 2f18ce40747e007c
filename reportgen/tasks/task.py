"""The kind of problem, decided once: its type of result, and which metrics serve which purpose.

`check` reads this, so it loads no NumPy.
"""

from dataclasses import dataclass, replace

from reportgen.document import (
    BinaryResult,
    Evaluation,
    MulticlassResult,
    MultilabelResult,
    Result,
    ScoreKind,
)

Keys = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Task:
    """A result may lack a listed metric that is not `required`, such as top-2 accuracy."""

    result_type: type[Result]
    # The one figure by which models are ranked, and what a model that wins on it is better at.
    main: str
    better_at: str
    # The summary's figures: at most six, the plainest first.
    headline: Keys
    # Beside the threshold control. With many classes, they are of one class against the rest.
    key_metrics: Keys = (
        "recall", "precision", "fpr", "flagged_rate", "accuracy", "f1", "roc_auc",
    )  # fmt: skip
    # The columns of the tables of models, segments, sources and classes.
    leaderboard: Keys
    by_segment: Keys
    by_source: Keys
    per_class: Keys = ()
    # Pictured by segment, and set old against new by segment and by class.
    pictured: Keys
    by_segment_changes: Keys
    by_class_changes: Keys = ()
    # Where the largest gap between segments is measured, and where a weak one is looked for.
    gaps: Keys
    weak_segments: Keys
    # Compared between sources, and charted in an archive's index.
    shifted: Keys
    followed: Keys
    # What a saved result, and a saved comparison of two models, can't do without.
    required: Keys
    required_changes: Keys
    refused_options: Keys = ()

    @property
    def of_segments(self) -> Keys:
        """All that is shown of a segment, or searched. The largest reports store no more."""
        shown = self.by_segment + self.pictured + self.by_segment_changes
        return (self.main, *shown, *self.gaps, *self.weak_segments)


_AT_THRESHOLD = ("recall", "precision", "fpr", "accuracy", "f1")
DECISIONS = Task(
    result_type=BinaryResult,
    main="balanced_accuracy",
    better_at="at telling the classes apart",
    headline=_AT_THRESHOLD,
    leaderboard=("balanced_accuracy", "recall", "precision", "f1"),
    by_segment=("prevalence", "flagged_rate", "recall", "fpr", "precision"),
    by_source=("prevalence", "recall", "precision"),
    pictured=("recall", "fpr"),
    by_segment_changes=("recall", "fpr", "precision"),
    gaps=("flagged_rate", "recall", "fpr"),
    weak_segments=("recall", "fpr"),
    shifted=("recall", "precision", "accuracy", "balanced_accuracy"),
    followed=("recall", "precision", "accuracy"),
    required=("balanced_accuracy", *_AT_THRESHOLD, "flagged_rate", "prevalence"),
    required_changes=("balanced_accuracy", "recall", "fpr"),
)
SCORES = replace(
    DECISIONS,
    main="roc_auc",
    headline=(*DECISIONS.headline, "roc_auc"),
    leaderboard=("roc_auc", "average_precision", "recall", "precision", "f1"),
    by_segment=(*DECISIONS.by_segment, "roc_auc"),
    by_segment_changes=(*DECISIONS.by_segment_changes, "roc_auc"),
    weak_segments=(*DECISIONS.weak_segments, "roc_auc"),
    shifted=("roc_auc", "average_precision", *DECISIONS.shifted),
    followed=("roc_auc", "recall", "precision"),
    required=(*DECISIONS.required, "roc_auc", "average_precision"),
    required_changes=(*DECISIONS.required_changes, "roc_auc"),
)
_OVER_CLASSES = ("accuracy", "balanced_accuracy", "top2_accuracy", "f1_macro", "mcc", "roc_auc_ovr")
MULTICLASS = Task(
    result_type=MulticlassResult,
    main="accuracy",
    better_at="at naming the right class",
    headline=_OVER_CLASSES,
    leaderboard=_OVER_CLASSES,
    by_segment=("accuracy", "balanced_accuracy", "f1_macro", "roc_auc_ovr"),
    by_source=("balanced_accuracy", "f1_macro"),
    per_class=("recall", "precision", "f1", "specificity"),
    pictured=("accuracy", "balanced_accuracy"),
    by_segment_changes=("accuracy", "balanced_accuracy", "f1_macro"),
    by_class_changes=("recall", "precision", "f1"),
    gaps=("accuracy",),
    weak_segments=("accuracy",),
    shifted=("accuracy", "balanced_accuracy", "f1_macro"),
    followed=("accuracy", "f1_macro", "balanced_accuracy"),
    required=("balanced_accuracy", "accuracy", "f1_macro"),
    required_changes=("balanced_accuracy", "accuracy"),
    refused_options=("payoff", "amount", "prevalence", "tune_on", "review"),
)
_OVER_LABELS = ("subset_accuracy", "recall_micro", "precision_micro", "any_false_alarm", "f1_macro")
MULTILABEL_DECISIONS = Task(
    result_type=MultilabelResult,
    main="f1_micro",
    better_at="at giving rows their labels",
    headline=(*_OVER_LABELS, "f1_micro"),
    leaderboard=("f1_micro", "f1_macro", "subset_accuracy", "any_false_alarm"),
    by_segment=("subset_accuracy", "recall_micro", "precision_micro", "any_false_alarm"),
    by_source=("recall_micro", "precision_micro", "any_false_alarm"),
    per_class=("recall", "precision", "f1", "fpr"),
    pictured=("recall_micro", "any_false_alarm"),
    by_segment_changes=("recall_micro", "any_false_alarm", "f1_micro"),
    by_class_changes=("recall", "precision", "f1", "fpr", "average_precision"),
    gaps=("recall_micro", "any_false_alarm"),
    weak_segments=("recall_micro", "any_false_alarm"),
    shifted=("f1_micro", "recall_micro", "precision_micro", "any_false_alarm"),
    followed=("f1_micro", "f1_macro", "any_false_alarm"),
    required=(*_OVER_LABELS, "f1_micro", "hamming_loss"),
    required_changes=("f1_micro", "recall_micro", "any_false_alarm"),
    refused_options=("payoff", "amount", "prevalence", "search", "examples"),
)
MULTILABEL = replace(
    MULTILABEL_DECISIONS,
    main="average_precision_macro",
    better_at="at finding the average label",
    headline=(*_OVER_LABELS, "average_precision_macro"),
    leaderboard=("average_precision_macro", *MULTILABEL_DECISIONS.leaderboard),
    shifted=("average_precision_macro", *MULTILABEL_DECISIONS.shifted),
    followed=("average_precision_macro", "f1_micro", "any_false_alarm"),
    required_changes=(*MULTILABEL_DECISIONS.required_changes, "average_precision_macro"),
)
TASKS = (SCORES, DECISIONS, MULTICLASS, MULTILABEL, MULTILABEL_DECISIONS)


def task_for(classes: list[str], kind: ScoreKind, has_labels: bool = False) -> Task:
    """`kind` is the first model's. Models give either all scores or all decisions."""
    if has_labels:
        return MULTILABEL_DECISIONS if kind == "labels" else MULTILABEL
    if len(classes) > 2:
        return MULTICLASS
    return DECISIONS if kind == "labels" else SCORES


def task_of(evaluation: Evaluation) -> Task:
    """The task of a report."""
    return task_for(evaluation.classes, evaluation.models[0].kind, bool(evaluation.labels))
