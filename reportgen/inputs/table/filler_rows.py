"""Rows that are no cases: empty ones and totals."""

import numpy as np
import pyarrow as pa

from reportgen.inputs.table.column import Column, as_text, matches, to_numpy
from reportgen.inputs.table.table import Table
from reportgen.stats.arrays import Flags

TOTAL = (
    r"^((grand )?totals?( général| general)?|sum|totaal|totale|summe|gesamt(ergebnis)?|итого|合計"
    r"|合计)( ?\(.*\))?:?$"
)
SUBTOTAL = r"^sub[- ]?total:?$"
SPREADSHEET_ROWS = 2**20


def _blank(column: Column) -> Flags:
    cells = column.cells
    if pa.types.is_nested(cells.type) or column.is_numeric:
        return to_numpy(cells.is_null())
    # Looking at the distinct values spares a pass over the rows of a clean file.
    encoded = pa.types.is_dictionary(cells.type) and not cells.null_count
    if encoded and not any(matches(as_text(c.dictionary), "^$").any() for c in cells.chunks):
        return np.zeros(len(cells), bool)
    return ~matches(as_text(cells), ".")


def empty_rows(table: Table) -> Flags:
    """Rows with nothing in any column. Other columns are read only if there is a candidate."""
    empty = np.ones(table.size, bool)
    by_cost = sorted(table.loaded, key=lambda at: not table.column(at).is_numeric)
    for position in by_cost:
        empty &= _blank(table.column(position))
        if not empty.any():
            return empty
    others = [at for at in range(len(table.names)) if at not in by_cost]
    table.load(others)
    for position in others:
        empty &= _blank(table.column(position))
        del table.loaded[position]
    return empty


def totals_rows(table: Table) -> Flags:
    """A case may well be named "Total", so only one at the table's top or foot is a totals row."""
    totals = np.zeros(table.size, bool)
    edges = [0, *range(max(1, table.size - 3), table.size)]
    for column in map(table.column, list(table.loaded)):
        if column.is_numeric or column.is_nested:
            continue
        ends = [chunk for at in edges for chunk in column.cells.slice(at, 1).chunks]
        if not matches(as_text(pa.chunked_array(ends)), TOTAL).any():
            continue
        texts = as_text(column.cells)
        if np.count_nonzero(named := matches(texts, TOTAL)) == 1:
            # A spreadsheet's subtotals read "Subtotal" or, above a "Grand Total", "North Total".
            grand = matches(texts, "^grand total").any()
            totals |= named | matches(texts, SUBTOTAL + "| total$" * bool(grand))
    totals[-1] |= _ends_in_a_sum(table)
    return totals


def _ends_in_a_sum(table: Table) -> bool:
    """A totals row under any other name, or none: far above the rows before it, and their sum."""
    if not 3 < table.size <= SPREADSHEET_ROWS:
        return False
    sums = []
    for column in map(table.column, table.loaded):
        if not pa.types.is_floating(column.cells.type):
            continue
        values = to_numpy(column.cells)
        top, last = values[:-1].max(), values[-1]
        stands_out = last > 1 >= top or (table.size > 10 and last > 2 * top)
        sums.append(stands_out and np.isclose(last, values[:-1].sum(), rtol=1e-3))
    return bool(sums) and all(sums)
