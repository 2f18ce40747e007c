"""The order of the notices, the most important first."""

from reportgen.document import (
    Evaluation,
    Notice,
    Part,
)

# The summary, page 1, the Markdown and the terminal all lead with this many.
TOP = 3
# fmt: off
# These put every figure of a model in doubt, and with it any verdict against that model.
DOUBTS = (
    "label_may_be_prediction", "training_data", "one_fold", "one_class", "classes_shuffled",
    "reversed", "perfect_separation", "stray_scores", "near_chance", "nothing_flagged",
    "everything_flagged", "cases_shared", "unscored_rows",
)
# fmt: on
# Each code, the most important first, with the part of the report that it is about, if any. A
# notice goes when --sections leaves its part out. A code that is not here comes last.
CODES: dict[str, Part | None] = {
    "restated": None,
    **dict.fromkeys(DOUBTS),
    "mistakes_pay": None,
    "goal_missed": None,
    "worse_elsewhere": "sources",
    "class_worse": "classes",
    "label_reversed": "labels",
    "label_worse": "labels",
    "segment_worse": "segments",
    "source_worse": "sources",
    "segments_unmatched": "segments",
    "chosen_on_this_data": None,
    "few_cases": None,
    "fold_stands_out": "folds",
    "folds_unalike": "folds",
    "repeated_ids": None,
    "weakest_segment": "segments",
    "weak_slice": "slices",
    "score_drift": "sources",
    "never_predicted": "classes",
    "predictions_differ": "candidates",
    "scores_unused": None,
    "miscalibrated": "calibration",
    "imbalance": None,
    "absent_class": "classes",
    "absent_label": "labels",
    "rare_labels": "labels",
}


def ranked(notices: list[Notice], evaluation: Evaluation) -> list[Notice]:
    """Those about the data, the lead and doubts about its baseline, and then the other models'."""
    order = {code: place for place, code in enumerate(CODES)}
    lead = (None, evaluation.lead_model)

    def rank(notice: Notice) -> tuple[bool, int, bool]:
        is_doubt = notice.code in DOUBTS and notice.model == evaluation.models[0].name
        is_aside = notice.model not in lead
        return is_aside and not is_doubt, order.get(notice.code, len(order)), is_aside

    return sorted(notices, key=rank)
