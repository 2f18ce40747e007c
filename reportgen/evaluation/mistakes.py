"""The lead's mistakes on the primary source, row by row, and the most confident of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen import limits
from reportgen.document import Evaluation, Example, ExampleList, Examples, Mistake
from reportgen.findings.sources import Sources
from reportgen.inputs.predictions import OtherColumns, Scores
from reportgen.inputs.table.column import Column, take
from reportgen.stats.arrays import Flags, Floats, Ints
from reportgen.stats.curves.ranking import FlagRule
from reportgen.tally.entries import Tally


@dataclass
class Mistakes:
    """`whole` has every source's rows, in the order of the other columns."""

    evaluation: Evaluation
    whole: Tally

    @cached_property
    def entries(self) -> Ints:
        """The primary source's places in the whole."""
        source, primary = self.whole.source, self.evaluation.primary
        if source is None:
            return np.arange(self.whole.design.size)
        own = [primary] if primary in source.names else Sources.of(self.evaluation).folds
        return np.flatnonzero(np.isin(source.codes, [source.names.index(n or "") for n in own]))

    @cached_property
    def tally(self) -> Tally:
        return self.whole if self.whole.source is None else self.whole.take(self.entries)

    @cached_property
    def lead(self) -> Scores:
        return self._model(self.evaluation.lead_model)

    @cached_property
    def rival(self) -> Scores | None:
        """The model that the verdict holds the lead against, if that is one of this report's."""
        verdict = self.evaluation.verdict
        return self._model(verdict.baseline) if verdict and len(self.tally.models) > 1 else None

    def _model(self, name: str) -> Scores:
        return next(model for model in self.tally.models if model.name == name)

    def answers(self, model: Scores) -> Ints:
        """Each row's predicted class, by its place among the classes."""
        report = self.evaluation
        if report.multiclass:
            assert model.predicted is not None
            return model.predicted.astype(np.intp)
        assert model.values is not None
        if (threshold := report.result(model.name, report.primary).threshold) is None:
            return model.values.astype(np.intp)
        rule = FlagRule.of(report)
        flagged = rule.flags(model.values, threshold)
        if band := report.result(model.name, report.primary).review:  # the reviewer is right
            flagged |= rule.flags(model.values, band.threshold) & self.tally.label
        return flagged.astype(np.intp)

    def wrong(self, model: Scores) -> Flags:
        """Marks the rows that it gets wrong."""
        found: Flags = self.answers(model) != self.tally.label
        return found

    def scores(self, model: Scores) -> Floats | None:
        """The score or, with many classes, the confidence in the answer."""
        if not self.evaluation.multiclass:
            return None if model.kind == "labels" else model.values
        if model.values is None:
            return model.confidence
        return model.values[np.arange(len(model.values)), self.answers(model)]


def examples(mistakes: Mistakes, columns: OtherColumns, most: int) -> Examples:
    """Of each kind, the `most` whose scores are furthest on the wrong side."""
    report, lead, rival = mistakes.evaluation, mistakes.lead, mistakes.rival
    label, answers = mistakes.tally.label.astype(np.intp), mistakes.answers(lead)
    wrong = mistakes.wrong(lead) & ~mistakes.wrong(rival) if rival else mistakes.wrong(lead)
    scores, old_scores = mistakes.scores(lead), mistakes.scores(rival) if rival else None
    # Each kind's rows, and the sign that sorts the most confident first.
    flags = 1 if report.lower_is_positive else -1
    kinds: dict[Mistake, tuple[Flags, int]] = (
        {"wrong": (wrong, -1)}
        if report.multiclass
        else {"missed": (wrong & (label > 0), -flags), "false_alarm": (wrong & (label < 1), flags)}
    )
    lists = []
    for kind, (is_of_kind, sign) in kinds.items():
        rows = np.flatnonzero(is_of_kind)
        order = slice(None) if scores is None else np.argsort(sign * scores[rows], kind="stable")
        rows = rows[order]
        if columns.ids and report.sampling.repeats > 1:  # a case is listed once, at its worst
            codes = columns.ids.categories().codes[mistakes.entries[rows]]
            rows = rows[np.sort(np.unique(codes, return_index=True)[1])]
        worst = rows[:most]
        entries = mistakes.entries[worst]
        numbers = [f"{position + 1:,}" for position in columns.positions[entries].tolist()]
        cases = _texts(columns.ids, entries) if columns.ids else numbers
        cells = [_texts(column, entries) for column in columns.shown]
        found = [
            Example(
                cases[at],
                report.classes[label[row]],
                report.classes[answers[row]],
                None if scores is None else float(scores[row]),
                None if old_scores is None else float(old_scores[row]),
                [texts[at] for texts in cells],
            )
            for at, row in enumerate(worst)
        ]
        lists.append(ExampleList(kind, len(rows), found))
    names = [column.name for column in columns.shown]
    id_column = columns.ids.name if columns.ids else None
    return Examples(lead.name, rival.name if rival else None, id_column, names, lists)


def _texts(column: Column, entries: Ints) -> list[str]:
    """On one line, and cut short."""
    values, most = take(column.cells, entries).to_pylist(), limits.SHOWN_CHARACTERS
    texts = (" ".join(str(each).split()) if each is not None else "" for each in values)
    return [text if len(text) <= most else text[: most - 1] + "…" for text in texts]
