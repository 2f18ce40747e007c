"""Names for the kinds of array, and quick ways through a long one."""

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

# Short enough for the temporaries of a calculation to stay in the processor's cache.
BLOCK = 1 << 15
# From this length, a second thread pays.
TWO_THREADS = 1 << 19

Value = TypeVar("Value")


class cached(functools.cached_property[Value]):
    """Python 3.11 has one lock for all instances, so threads would sort one after another."""

    def __set_name__(self, owner: type[Any], name: str) -> None:
        super().__set_name__(owner, name)
        self.lock = contextlib.nullcontext()


def forget(owner: object, *names: str) -> None:
    """Free cached values. They are made again if they are asked for."""
    for name in names:
        vars(owner).pop(name, None)


def blocks(size: int, step: int = BLOCK) -> Iterator[slice]:
    """Consecutive slices that cover `size` places."""
    return (slice(start, min(start + step, size)) for start in range(0, size, step))


def dot(left: NDArray[Any], right: NDArray[Any]) -> float:
    """Unlike BLAS, this sums in one order whatever the number of threads, so results repeat."""
    return float(np.einsum("i,i", left, right))


def index_type(size: int) -> Any:
    """The smaller integer type that can number so many places."""
    return np.int32 if size < 2**31 else np.int64


def sums_by(codes: Ints | Flags, weights: Any, size: int) -> Floats:
    """`np.bincount` for codes under `size`, without its copy of them all as 64-bit integers."""
    if codes.dtype == bool and weights is None and size == 2:
        return np.array([len(codes) - (true := np.count_nonzero(codes)), true], float)
    found = np.zeros(size)
    for rows in blocks(len(codes), max(BLOCK, 16 * size)):
        found += np.bincount(codes[rows], None if weights is None else weights[rows], size)
    return found


def members(codes: Ints, size: int) -> list[Ints]:
    """The positions that hold each code from 0 to size - 1, in their order."""
    kind = index_type(len(codes))
    pieces: list[list[Ints]] = [[np.empty(0, kind)] for _ in range(size)]
    for rows in blocks(len(codes), max(4 * BLOCK, 1024 * size)):
        own = codes[rows].astype(np.min_scalar_type(size), copy=False)
        # A stable sort of small integers is a radix sort, and three times quicker in the cache.
        order = np.argsort(own, kind="stable")
        ends = np.searchsorted(own, np.arange(size + 1, dtype=own.dtype), sorter=order).tolist()
        order = np.add(order, rows.start, dtype=kind)
        for piece, start, end in zip(pieces, ends, ends[1:], strict=False):
            piece.append(order[start:end])
    return list(map(np.concatenate, pieces))


def grouped(codes: Ints) -> Ints:
    """A stable `argsort` of codes, by radix sorts of 16 bits at a time."""
    kind = index_type(len(codes))
    order: Ints = np.argsort(codes.astype(np.uint16), kind="stable").astype(kind)
    for shift in range(16, int(codes.max(initial=0)).bit_length(), 16):
        digits = gathered((codes >> shift).astype(np.uint16), order)
        order = gathered(order, np.argsort(digits, kind="stable"))
    return order


def gathered(column: NDArray[Any], index: Ints) -> NDArray[Any]:
    """`column[index]`, for positions known to be within it, without widening them all at once."""
    if column.ndim > 1 or not column.flags.contiguous:
        return column[index]  # `take` would copy it whole
    if len(index) <= 4 * BLOCK:
        return column.take(index)
    found = np.empty(len(index), column.dtype)

    def gather(places: Ints, out: NDArray[Any]) -> None:
        for rows in blocks(len(places), 4 * BLOCK):
            column.take(places[rows], out=out[rows], mode="wrap")

    _by_halves(gather, index, found)
    return found


def _by_halves(function: Callable[..., Any], *columns: NDArray[Any]) -> None:
    """Call it on these columns or, if they are long, on their two halves at once."""
    if (size := len(columns[0])) < TWO_THREADS:
        function(*columns)
        return
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(function, *(each[size // 2 :] for each in columns))
        function(*(each[: size // 2] for each in columns))
        other.result()


def taken(index: Ints, *columns: Any) -> Any:
    """Each column at these positions. An absent column stays absent."""
    return tuple(None if column is None else gathered(column, index) for column in columns)


def search_ascending(values: Floats, wanted: Floats) -> Ints:
    """`np.searchsorted` for numbers that are in order too. A run of them has a short range."""
    found, run = np.empty(len(wanted), index_type(len(values))), 512
    starts = [*values.searchsorted(wanted[::run]).tolist(), len(values)]
    for some, start, end in zip(blocks(len(wanted), run), starts, starts[1:], strict=False):
        found[some] = values[start:end].searchsorted(wanted[some]) + start
    return found


def sort_in_place(values: Floats) -> None:
    """A long array is split at its middle value, and the halves are sorted on two threads."""
    if len(values) >= TWO_THREADS:
        values.partition(len(values) // 2)
    _by_halves(np.ndarray.sort, values)


def ahead(function: Callable[[int], Value], count: int) -> Iterator[Value]:
    """The function of 0, 1 and so on. A thread works out the next while the caller uses one."""
    with ThreadPoolExecutor(1) as pool:
        pending = deque(pool.submit(function, at) for at in range(min(2, count)))
        for at in range(2, count + 2):
            if pending:
                yield pending.popleft().result()
            if at < count:
                pending.append(pool.submit(function, at))


def ascending(values: Floats) -> tuple[Ints, Floats]:
    """The order that sorts these, ties staying as they come, and the values in that order.

    A radix sort by each value's leading 32 bits takes under half the time of `argsort`. The few
    values that those bits can't order are then sorted again.
    """
    if len(values) < BLOCK // 16:
        order: Ints = np.argsort(values, kind="stable")
        return order, values[order]
    least, greatest = _sortable(np.array([values.min(), values.max()]))
    dropped = max(0, int(greatest - least).bit_length() - 32)

    def leading(some: Floats) -> Ints:
        bits = np.empty(len(some), np.uint32)
        for rows in blocks(len(some)):
            bits[rows] = (_sortable(some[rows]) - least) >> dropped
        return bits

    found = gathered(values, order := grouped(leading(values)))
    if (found[1:] < found[:-1]).any():
        same = np.diff(leading(found)) == 0
        runs = np.flatnonzero(np.append(same, False) | np.append(False, same))
        again = runs[np.argsort(found[runs], kind="stable")]
        order[runs], found[runs] = order[again], found[again]
    return order, found


def _sortable(values: Floats) -> NDArray[np.uint64]:
    """Integers in the order of these floats. Adding 0 turns -0 into 0."""
    bits = np.add(values, 0.0, dtype=float).view(np.int64)
    return (bits ^ (bits >> 63 | -(1 << 63))).view(np.uint64)
