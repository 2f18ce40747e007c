"""Names for the kinds of array, and the walk over a long one."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

# Short enough for the temporaries of a calculation to stay in the processor's cache.
BLOCK = 1 << 15


def blocks(size: int, step: int = BLOCK) -> Iterator[slice]:
    """Consecutive slices that cover `size` places."""
    return (slice(start, min(start + step, size)) for start in range(0, size, step))


def dot(left: NDArray[Any], right: NDArray[Any]) -> float:
    """Unlike BLAS, this sums in one order whatever the number of threads, so results repeat."""
    return float(np.einsum("i,i", left, right))


def members(codes: Ints, size: int) -> list[Ints]:
    """The positions that hold each code from 0 to size - 1, in their order."""
    # A stable sort of small integers is a radix sort.
    order = np.argsort(codes.astype(np.min_scalar_type(size)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=size))[:-1])


def taken(index: Ints, *columns: Any) -> Any:
    """Each column at these positions. An absent column stays absent."""
    return tuple(None if column is None else column[index] for column in columns)
