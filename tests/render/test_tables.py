"""What the tables list, and where their pictures put each figure."""

from pathlib import Path

import numpy as np
import pytest
from made import answered, compared, decided

import reportgen
from reportgen.render import theme
from reportgen.render.sections import class_rows, threshold_rows
from reportgen.render.view import View


def lead_of(report):
    return View(report.document, report.document.lead)


def test_the_most_confused_pairs_have_their_cells_though_their_classes_do_well():
    names = [f"c{at:02}" for at in range(30)]
    table = np.eye(30, dtype=int) + np.roll(np.eye(30, dtype=int), 1, axis=1) * 3
    table[[20, 21, 25], [20, 21, 25]] = 900
    table[20, 25], table[21, 20], table[25, 21] = 60, 50, 40
    shown = class_rows.confusion_shown(lead_of(reportgen.evaluate(data=answered(table, names))))
    at = shown.names.index
    pairs = [("c20", "c25"), ("c21", "c20"), ("c25", "c21")]
    assert [shown.cells[at(actual)][at(taken)] for actual, taken in pairs] == [60, 50, 40]
    assert len(shown.names) == class_rows.MOST_SHOWN and np.sum(shown.cells) == table.sum()


def test_a_larger_cell_has_a_stronger_shade():
    shades = class_rows.Matrix(list("abc"), [[90, 1, 0], [9, 10, 0], [36, 0, 40]]).shades()
    levels = {(r, c): int(kind[-1]) for (r, c), kind in np.ndenumerate(shades) if kind != "none"}
    assert levels[0, 1] < levels[1, 0] < levels[2, 0] and levels[1, 1] < levels[2, 2] < levels[0, 0]


def test_no_suggested_threshold_flags_nobody():
    # Flagging nobody has the best accuracy, and is the only way to flag at most 5%.
    rows = threshold_rows.candidates(lead_of(reportgen.evaluate(data=decided(20, 180, 10, 790))))
    assert len(rows) > 2 and all(row.counts.tp + row.counts.fp > 0 for row in rows)


PLACES = """whiskers => whiskers.map(whisker => [...whisker.children].map(part => {
  const {left, right} = part.getBoundingClientRect();
  return [left, right];
}))"""


@pytest.mark.parametrize("command", ["export both.json", "compare old.json new.json"])
def test_a_whisker_holds_its_dot_and_crosses_the_line_only_if_unclear(cli, visit, command):
    models = {"old": (700, 200), "new": (702, 300)}
    compared(**models).save("both.json")
    for name, counts in models.items():
        compared(model=counts).save(f"{name}.json")
    assert cli(command, "-o r.html").code == 0
    page = visit(Path("r.html").resolve())
    rows = page.locator(".changes-table").first.locator("tbody tr")
    verdicts = rows.locator(".verdict").all_text_contents()
    assert {"worse", "too close to call"} <= set(verdicts)
    places = rows.locator(".whisker").evaluate_all(PLACES)
    for verdict, ((line, _), (low, high), dot) in zip(verdicts, places, strict=True):
        assert low < sum(dot) / 2 < high
        assert verdict == ("worse" if high < line else "too close to call")


@pytest.mark.parametrize("accent", ["#000000", "#001f3f", "#0a7a5a", "#ffdd00"])
def test_any_accent_shows_in_dark_mode(accent):
    light, dark = theme.accents(accent)
    assert light == accent and theme.contrast(dark, theme.COLOURS["page"][1]) >= 4.5
    # The values that WCAG's formula is known to give.
    assert theme.contrast("#000000", "#ffffff") == pytest.approx(21)
    assert theme.contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.005)
