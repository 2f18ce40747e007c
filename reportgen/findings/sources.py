"""What a data source's name says that it is, and so which source may lead."""

import math
import re
import unicodedata
from collections.abc import Mapping
from enum import IntEnum

from reportgen.document import Evaluation
from reportgen.text.spelling import are_truth_values, loose

ALL_FOLDS = "all folds"


class Purpose(IntEnum):
    """What a source's rows were used for, in the order of a model's life."""

    TRAINING = 0
    # What a scorecard was fitted on, but what a language model is tuned on; and other vague names.
    DEVELOPMENT = 1
    CROSS_VALIDATION = 2
    VALIDATION = 3
    TEST = 4
    HOLDOUT = 5
    UNKNOWN = 6


# Over a name's words. The first that fits decides, so "train oof" is not training data.
OVERRIDING = {
    Purpose.UNKNOWN: r"(not|non|no|post|after|out of) (train\w*|in ?sample)",
    Purpose.CROSS_VALIDATION: r"oof|out of fold|all folds",
}
# Of these, the one that comes first in the name decides, as in "test, trained on v2".
PLAIN = {
    Purpose.TRAINING: (
        r"([xyd]|pre|re)?train(ing)?(set|data|val|valid|split|sample)?s?|trn|trng|in ?sample"
        r"|resubstitution|entrenamiento|entrainement|apprentissage|treino|treinamento"
        r"|addestramento|trainingsdaten|обуч\w*|\w*(训练|訓練|学習|학습)\w*"
    ),
    Purpose.HOLDOUT: r"h[oe]ld ?out",
    Purpose.TEST: r"[xyd]?test(ing)?(set|data)?|tst",
    Purpose.CROSS_VALIDATION: r"cv|cross ?validation",
    Purpose.VALIDATION: r"val|valid|validation|validate",
}
# These may mean training data or something else, so they count only where no other word does.
VAGUE = r"dev(elopment)?|trained|tr|fit(ted|ting)?|learn(ing)?|analysis|ins|build|estimation"
FOLD = r"(k|n|cv)? ?folds?(id|idx|index|no|num|number)?|resample|bootstrap"
NUMBERED_FOLD = rf"({FOLD}|cv|split|k) \d+|\d+ fold|fold ?([a-z]|[ivx]+)"
FOLD_COLUMN = rf"{FOLD}|cv|cross validation"
# Columns in which 1, 2, 3 can hardly be anything but folds.
PARTITION = r"k|splits?|partition"


def _words(name: str) -> str:
    """xTrain_2024 gives "x train 2024"."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    spaced = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFC", bare))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def _place(pattern: str, name: str) -> float:
    """Where in a name's words the pattern first fits; infinite if nowhere."""
    found = (re.search(rf"\b({pattern})\b", _words(each)) for each in (name, name.lower()))
    return min((each.start() for each in found if each), default=math.inf)


def _says(pattern: str, name: str) -> bool:
    return _place(pattern, name) < math.inf


def _purpose(name: str) -> Purpose:
    said = [purpose for purpose, pattern in OVERRIDING.items() if _says(pattern, name)]
    places = {purpose: _place(pattern, name) for purpose, pattern in PLAIN.items()}
    said += sorted(
        (purpose for purpose in PLAIN if places[purpose] < math.inf), key=places.__getitem__
    )
    return said[0] if said else Purpose.DEVELOPMENT if _says(VAGUE, name) else Purpose.UNKNOWN


def natural(name: str) -> list[tuple[float, str]]:
    """A key that sorts "fold 2" before "fold 10"."""
    parts = re.findall(r"(\d+(?:\.\d+)?)|(\D+)", name.casefold())
    return [(float(number), "") if number else (math.inf, text) for number, text in parts]


class Sources:
    """The values of the --split `column`, with their sizes. Without one, the only name is None."""

    def __init__(self, column: str, sizes: Mapping[str | None, float]) -> None:
        self.column = column
        self.sizes = {name: size for name, size in sizes.items() if name is not None}
        self.purposes = self._purposes()
        self.folds = self._folds()

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Sources":
        """The sources of a report."""
        model = evaluation.lead_model
        sizes = {split: evaluation.result(model, split).rows for split in evaluation.splits}
        return cls(str(evaluation.settings.get("split", "")), sizes)

    def _purposes(self) -> dict[str, Purpose]:
        asked = _purpose(self.column)
        if asked is Purpose.UNKNOWN or not are_truth_values(self.sizes):
            return {name: _purpose(name) for name in self.sizes}
        # A column such as is_train or is_test.
        other = Purpose.UNKNOWN if asked <= Purpose.DEVELOPMENT else Purpose.TRAINING
        return {name: asked if loose(name) == "1" else other for name in self.sizes}

    def _folds(self) -> list[str]:
        held_out = [
            n for n in self.sizes if self.purposes[n] != Purpose.TRAINING and n != ALL_FOLDS
        ]
        unknown = [name for name in held_out if self.purposes[name] is Purpose.UNKNOWN]
        found = [name for name in held_out if _says(NUMBERED_FOLD, name)]
        if len(found) < 2:
            found = self._counted_up(held_out)
        if len(found) < 2 and _says(FOLD_COLUMN, self.column):
            found = unknown
        return found if len(found) > 1 else []

    def _counted_up(self, names: list[str]) -> list[str]:
        """Three or more names that differ only in a number from 0 or 1 on, as val_0 to val_4 do.

        They may as well be months or sites. So they must be named as held out or, if they are bare
        numbers, be in a column of partitions or about equally large.
        """
        stems: dict[str, dict[str, int]] = {}
        for name in names:
            if found := re.fullmatch(r"(\D*)(\d\d?)(\.0)?", name):
                stems.setdefault(found[1], {})[name] = int(found[2])
        for stem, numbers in stems.items():
            sizes = [self.sizes[name] for name in numbers]
            is_likely = _says(PARTITION, self.column) or max(sizes) < 1.1 * min(sizes)
            is_held_out = _purpose(stem) is not Purpose.UNKNOWN
            if (
                len(numbers) > 2
                and min(numbers.values()) <= 1
                and (is_held_out if stem else is_likely)
            ):
                return list(numbers)
        return []

    @property
    def folds_repeat(self) -> bool:
        """Whether the folds hold each case more than once, as caret's Fold1.Rep2 does."""
        return any(_says(r"rep(eat)?|resample|bootstrap", name) for name in self.folds)

    def in_order(self) -> list[str]:
        """The names in the order of a model's life, and then of their numbers."""
        return sorted(self.sizes, key=lambda name: (self.purposes[name], natural(name)))

    def _latest_or_largest(self, names: list[str], first: Purpose, last: Purpose) -> str | None:
        def rank(name: str) -> tuple[int, float]:
            return self.purposes[name] if first <= self.purposes[name] <= last else -1, self.sizes[
                name
            ]

        return max(names, key=rank, default=None)

    @property
    def primary(self) -> str | None:
        """Holdout or test data, else the largest source that the model was not fitted on."""
        names = [name for name in self.in_order() if name not in self.folds]
        for seen in (Purpose.DEVELOPMENT, Purpose.TRAINING):
            if unseen := [name for name in names if self.purposes[name] > seen]:
                return self._latest_or_largest(unseen, Purpose.TEST, Purpose.HOLDOUT)
        # Folds that were not taken together are still better than training data.
        return max(self.folds or names, key=self.sizes.__getitem__, default=None)

    @property
    def reference(self) -> str | None:
        """What the other sources are held against: validation, or the nearest thing to it."""
        names = [name for name in self.in_order() if name not in self.folds]
        early = [
            name for name in names if self.purposes[name] not in (Purpose.TEST, Purpose.HOLDOUT)
        ]
        return self._latest_or_largest(early or names, Purpose.TRAINING, Purpose.VALIDATION)

    def is_training(self, name: str | None) -> bool:
        """Whether the name says that the model was fitted on this source."""
        return name is not None and self.purposes[name] is Purpose.TRAINING
