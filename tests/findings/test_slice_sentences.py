"""What is said of a search and of examples, word for word."""

import pytest
from made import answered, compared, decided, grouped, said

import reportgen
from reportgen.document import Estimate, Search, Slice
from reportgen.findings.groups import slices
from reportgen.render.sections import example_rows

USUAL = (90, 10, 10, 90)
ROWS = "Those 200 rows hold"


@pytest.mark.parametrize(
    ("weak", "text"),
    [
        ((30, 10, 70, 90),
         "The model misses more where g is “b”: there it catches 30.0% of the positives, against"
         f" 90.0% elsewhere. {ROWS} 80.0% of its errors."),
        ((90, 50, 10, 50),
         "The model raises more false alarms where g is “b”: there it flags 50.0% of the negatives,"
         f" against 10.0% elsewhere. {ROWS} 75.0% of its errors."),
    ],
)  # fmt: skip
def test_a_weak_slice(weak, text):
    report = reportgen.evaluate(data=grouped(a=USUAL, b=weak), search="g")
    assert said(report, "weak_slice") == [text]
    assert slices.outcome(report.document.search) == (
        "In 1 column, 1 slice stands out for the model's errors, beyond chance."
    )


def test_a_slice_that_is_worse_is_said_of_the_lead_alone():
    document = compared(old=(700, 200), new=(800, 100)).document
    rate = Estimate(0.4, 0.3, 0.5)
    worse = Slice({"g": None, "age": "under 9"}, 200, "recall", rate, 0.8, 0.1, 0.2, 0.7, True)
    document.search = Search("new", "old", ["g", "age"], {}, 30, [worse, worse])
    assert slices.slice_notices(document, "old") == []
    assert slices.slice_notices(document, "new")[0].text == (
        "The model misses more than “old” where g is “(blank)” and age is “under 9”: there it"
        f" catches 40.0% of the positives, against 70.0% for “old”. {ROWS} 20.0% of its errors."
    )
    assert slices.outcome(document.search) == (
        "In 2 columns, 2 slices stand out for the model's errors, beyond chance. In 2, it is worse"
        " than “old”."
    )


def test_a_search_that_found_nothing_is_told_from_one_that_could_not_look():
    rows = grouped(a=USUAL, b=USUAL).assign(one=1, ticket=lambda r: r.index, line=lambda r: r.index)
    clean = reportgen.evaluate(data=rows, search="g").document.search
    assert (
        slices.outcome(clean) == "In 1 column, no slice stands out for its errors, beyond chance."
    )
    assert slices.skipped(clean) == ""
    blind = reportgen.evaluate(data=rows.drop(columns="g"), search="*").document.search
    assert slices.outcome(blind).startswith("There was nothing to search")
    assert slices.skipped(blind) == (
        "Not searched: “one” (a single value); “ticket” and “line” (ids or free text)."
    )


def listed(report):
    found = report.document.examples
    titles = [example_rows.title(found, each) for each in found.lists if each.rows]
    return [example_rows.finding(found), *titles]


def test_what_examples_are_called():
    assert listed(reportgen.evaluate(data=decided(5, 1, 9, 5), examples=2)) == [
        "These are the model's surest mistakes.", "2 of 9 misses", "1 false alarm",
    ]  # fmt: skip
    assert listed(reportgen.evaluate(data=decided(5, 0, 0, 5), examples=2)) == [
        "It makes no mistake."
    ]
    many = answered([[9, 3, 0], [0, 9, 0], [0, 0, 9]])
    assert listed(reportgen.evaluate(data=many, examples=2)) == [
        "These are the model's first mistakes in the data.", "2 of 3 wrong answers",
    ]  # fmt: skip
    assert listed(compared(old=(700, 200), new=(900, 203), options={"examples": 2})) == [
        "These are cases that “new” gets wrong and “old” gets right.", "2 of 3 new false alarms",
    ]  # fmt: skip
    assert listed(compared(old=(700, 200), new=(900, 100), options={"examples": 2})) == [
        "There is no case that “new” gets wrong and “old” gets right."
    ]


def test_a_what_if_says_that_it_has_lost_the_slices(tmp_path):
    report = reportgen.evaluate(data=grouped(a=USUAL, b=(30, 10, 70, 90)), search="g")
    report.save(tmp_path / "r.json", threshold=0.1)
    restated = reportgen.load(tmp_path / "r.json")
    assert said(restated, "weak_slice") == [] and restated.slices.empty
    assert said(restated, "restated")[0].endswith("examples need the rows, and so are left out.")
