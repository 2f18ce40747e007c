"""From data and settings to an evaluation: the path that the command line and Python share."""

import contextlib
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.document import Evaluation
from reportgen.document.presentation import present
from reportgen.errors import SettingsError, option
from reportgen.evaluation.mistakes import Mistakes, examples
from reportgen.evaluation.run import Run
from reportgen.evaluation.slices import search
from reportgen.findings.conclusions import choose_lead, conclude
from reportgen.inputs.infer.roles import check_combination
from reportgen.inputs.readers.files import DataFile
from reportgen.inputs.readers.reader import refuse_names
from reportgen.releases.baseline import baseline_of, with_bands_of
from reportgen.settings.options import Settings, parse_settings
from reportgen.stats.curves.ranking import Ranking
from reportgen.tally.entries import Tallied
from reportgen.tally.memory import refuse_too_large
from reportgen.tally.rows import tally_rows

Rankings = dict[tuple[str, str | None], Ranking]
# Reads the data, which is put off until the settings have been checked.
Counting = Callable[[Settings], Tallied]


def build(
    read: Counting, settings: Settings, baseline: Evaluation | None = None
) -> tuple[Evaluation, Rankings]:
    """The finished report, and the rankings that can still count at any threshold.

    A `baseline` that is at hand takes the place of the one that the settings name.
    """
    # What can be refused without the data is refused before it is read.
    check_combination(settings)
    baseline, presentation = baseline or baseline_of(settings), present(settings)
    run = Run(*read(with_bands_of(baseline, settings) if baseline else settings), settings)
    with run.views.closing if run.views else contextlib.nullcontext():
        evaluation = run.evaluate(presentation)
    choose_lead(evaluation, settings)
    if columns := run.about.other_columns:
        mistakes = Mistakes(evaluation, run.tallies[0])
        evaluation.search = search(mistakes, columns) if settings.search else None
        if settings.examples:
            evaluation.examples = examples(mistakes, columns, settings.examples)
    conclude(evaluation, settings, baseline, run.units)
    return evaluation, run.rankings


def tally_file(file: DataFile, settings: Settings) -> Tallied:
    """Count a file's rows in memory, or have the engine do it that the settings name."""
    if settings.engine:
        from reportgen.tally.engines.files import tally_in_engine

        return tally_in_engine(file, settings)
    refuse_too_large(file, settings)
    return tally_rows(file, settings)


def prepare(data: Any, options: dict[str, Any]) -> tuple[Settings, Counting, list[Path]]:
    """For Python's arguments: the settings, how to tally the data, and the files that hold it."""
    if isinstance(data, str | os.PathLike):
        file, settings = DataFile(os.fspath(data)), parse_settings(options)
        return settings, partial(tally_file, file), file.paths
    from reportgen.inputs.readers.frames import NAME, Frame, is_lazy  # a file needs no Narwhals

    frame = None if is_lazy(data) else Frame(data)
    settings = parse_settings(frame.add_arrays(options) if frame else options)
    refuse_names(NAME, settings.columns)
    if settings.engine:
        raise SettingsError(
            f"{option('engine')} is for files. A lazy frame is counted by its own engine, and any"
            " other is in memory already."
        )
    if frame:
        return settings, lambda final: tally_rows(frame.reader(), final), []
    from reportgen.tally.engines.counting import tally_frame

    return settings, partial(tally_frame, data), []
