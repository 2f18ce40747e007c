"""What each row weighs, from --weight, --count and --downsampled."""

import numpy as np

from reportgen.document import Sampling
from reportgen.errors import InputError, SettingsError, listed, option
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.table.column import Column
from reportgen.inputs.table.numbers import read_numbers
from reportgen.settings.options import Settings
from reportgen.settings.values import Downsampling
from reportgen.stats.arrays import Floats, Ints
from reportgen.text import formats

# Products of smaller weights would vanish.
SMALLEST = 1e-60


def read_weights(column: Column, are_counts: bool) -> Floats:
    """A column of weights or counts. Missing values are left for the caller."""
    values = read_numbers(column).astype(float, copy=False)
    column.refuse(values < 0, f". A {'count' if are_counts else 'weight'} can't be negative.")
    column.refuse((values > 0) & (values < SMALLEST), ", which is too small for a weight.")
    if are_counts:
        column.refuse(
            values - np.floor(values) > 0,
            f". A count is whole; for weights use {option('weight')}.",
        )
    if not (values > 0).any():
        raise InputError(f"{column.where} has no value above 0.")
    return values


def _downsampled_class(given: Downsampling, sizes: Floats, classes: Classes) -> int:
    if given.name:
        if (named := classes.position(given.name)) < 0:
            raise SettingsError(
                f"{option('downsampled', given)}: the classes are {listed(classes.names)}."
            )
        return named
    # Of two classes of one size it is the negatives that were thinned, by custom.
    largest, second = np.argsort(-sizes, kind="stable")[:2]
    # Where the positives are more, the negatives may still have been more before they were thinned.
    reach = 1.5 if len(sizes) > 2 else max(1.5, 1 / given.rate)
    if sizes[largest] < reach * sizes[second] and (largest > 0 or len(sizes) > 2):
        raise SettingsError(
            f"Either of the classes {listed(classes.names[at] for at in (largest, second))} may"
            " have been the larger, and been downsampled. Say which, e.g."
            f" {option('downsampled', f'{classes.names[second]}={given}')}."
        )
    return int(largest)


def weighting(
    label: Ints, classes: Classes, count: Floats | None, times: Floats | None, settings: Settings
) -> tuple[Floats | None, Sampling]:
    """Each class's factor, if one was downsampled, and the account of all that weighs a row.

    `times` says how often a cross-validation scores each row's case, if any is more than once.
    """
    reasons, factors = [], None
    if settings.count:
        reasons.append(f"each row stands for as many as column “{settings.count}” says")
    if times is not None:
        most = int(times.max())
        often = "twice" if most == 2 else f"{most:,} times"
        bound = "" if times.min() == most else "up to "
        reasons.append(f"each case counts once, though it was scored {bound}{often}")
    if settings.weight:
        reasons.append(f"each row counts by its weight in column “{settings.weight}”")
    if settings.downsampled:
        sizes = np.bincount(label, count, len(classes.names)).astype(float)
        thinned = _downsampled_class(settings.downsampled, sizes, classes)
        rate = settings.downsampled.rate
        factors = np.where(np.arange(len(sizes)) == thinned, 1 / rate, 1.0)
        own = (settings.negative_name, settings.positive_name)[thinned] if len(sizes) == 2 else None
        is_rest = classes.negative_is_rest and thinned == 0
        own = own or (f"not {classes.names[1]}" if is_rest else classes.names[thinned])
        reasons.append(
            f"only {formats.exact_percent(rate)} of the “{own}” rows"
            f" were kept, so each of those counts {formats.count(1 / rate)} times"
        )
    sentence = f"Counts differ from rows because {', and '.join(reasons)}." if reasons else None
    weighted = bool(settings.weight or settings.downsampled)
    return factors, Sampling(weighted, bool(settings.cluster), sentence)
