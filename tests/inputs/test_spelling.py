"""Labels, segments, sources and filters agree on when two spellings are one value."""

import itertools
import json
import re

import pytest
from helpers import SAVED

import reportgen
from reportgen.findings.words import Words
from reportgen.inputs.table.column import categories, text_cells
from reportgen.releases.compare import compare
from reportgen.saved.loading import from_bytes
from reportgen.text.spelling import MORE_THAN_CASE, plain


@pytest.mark.parametrize(
    "spellings",
    [
        ["1", "1.0", "+1", "1,0", "LABEL_1", "1.000000e+00"],
        ["a b", "A  B", "a\vb", "a\u2028b", "a\x85b", "a b."],
        ["Straße", "STRASSE", "ｓｔｒａｓｓｅ"],
        ["é", "e\u0301", "É"],
        ["Id-7", "ID-7"],
    ],
)
def test_a_column_folds_as_labels_do(spellings):
    assert len(set(map(plain, spellings))) == 1
    found = categories(text_cells([*spellings, spellings[0], "other"]), fold_case=True)
    assert found.texts.to_pylist() == [spellings[0], "other"]


def test_the_shortcut_is_taken_only_where_case_is_all_that_folds():
    pieces = ["A", "1", "0", " ", "\t", ".", ",", "+", "-", "Label_", "e+00", "ß"]
    texts = ["".join(each) for n in range(1, 5) for each in itertools.product(pieces, repeat=n)]
    simple = [text for text in texts if not re.search(MORE_THAN_CASE, text)]
    assert len(simple) > 1000
    assert [text for text in simple if plain(text) != text.lower()] == []


def test_a_source_has_the_rows_that_a_filter_finds():
    data = {"label": [0, 1] * 3, "score": [0.2, 0.7] * 3, "run": ["1", "1", "1.0", "+1", "b", "b"]}
    split = reportgen.evaluate(data=data, split="run", primary="1")
    assert split.document.lead.rows == 4
    assert reportgen.evaluate(data=data, where="run=1").document.lead.rows == 4


def test_a_thousand_is_not_the_segment_one(built, tmp_path):
    rows = [f'{n % 2},0.{n % 9},"{size}"\n' for size in ("1", "1,000", "1.5") for n in range(20)]
    (tmp_path / "sizes.csv").write_text("label,score,size\n" + "".join(rows))
    assert "'1,000'" in str(built("sizes.csv --by size")["results"])


def table(labels, **columns):
    """Twenty rows of each label, with columns that repeat their values."""
    size = 20 * len(labels)
    data = {name: (values * size)[:size] for name, values in columns.items()}
    return {"label": labels * 20, "score": [n % 9 / 10 for n in range(size)], **data}


@pytest.mark.parametrize(
    ("values", "typed", "kept"),
    [
        (["1", "1,000"], "1", ["1"]),
        (["1", "1,000"], "1,000", ["1,000"]),
        (["1.0", "1,000", "large"], "1", ["1.0"]),
        (["10", "10,000", "1,000"], "10", ["10"]),
        (["-2", "-2,000"], "-2", ["-2"]),
        (["1,000", "2,500"], "1", []),
        (["1,000", "500"], "1", []),
        (["1,000", "1,000,000"], "1", []),
        (["1", "0"], "1,000", []),
        (["1,000", "0,000"], "1", ["1,000"]),
        (["1,000", "0,000"], "1,000", ["1,000"]),
        (["1,000", "2,500", "0,500"], "1", ["1,000"]),
    ],
)
def test_a_filter_tells_a_thousand_from_one(values, typed, kept):
    data = table([0, 1, 1, 0, 0, 1], size=values)
    if not kept:
        with pytest.raises(reportgen.InputError, match="never holds"):
            reportgen.evaluate(data=data, where=f"size={typed}")
        return
    rows = sum(each in kept for each in data["size"])
    assert reportgen.evaluate(data=data, where=f"size={typed}").document.lead.rows == rows
    assert reportgen.evaluate(data=data, where=f"size!={typed}").document.lead.rows == 120 - rows


@pytest.mark.parametrize(
    ("labels", "answers", "classes"),
    [
        (["1,000", "0,000"], ["1,000", "0,000"], ["0", "1"]),
        (["1,000", "0,000"], ["1", "0"], ["0", "1"]),
        (["1", "0"], ["1,000", "0,000"], ["0", "1"]),
        (["1,000", "2,000", "3,000"], ["1,000", "2,000", "3,000"], ["1", "2", "3"]),
        (["1", "2", "3"], ["1,000", "2,000", "3,000"], ["1", "2", "3"]),
        (["1", "1,000", "20"], ["1", "1,000", "20"], ["1", "20", "1,000"]),
        (["10,000", "10", "2,500"], ["10,000", "10", "2,500"], ["10", "2,500", "10,000"]),
    ],
)
def test_labels_tell_a_thousand_from_one(labels, answers, classes):
    data = table(labels, answer=answers)
    report = reportgen.evaluate(data["label"], predicted=data["answer"]).document
    assert report.classes == classes and report.lead.metrics["accuracy"].value == 1


@pytest.mark.parametrize(
    ("labels", "positive", "classes"),
    [
        (["1", "1,000"], "1", ["1,000", "1"]),
        (["1", "1,000"], "1,000", ["1", "1,000"]),
        (["0", "1", "1,000"], "1", ["0", "1"]),
        (["0", "1", "1,000"], "1,000", ["not 1,000", "1,000"]),
        (["0,000", "1,000", "2,000"], "1", ["0", "1"]),
        (["0,000", "1,000"], "1,000", ["0", "1"]),
    ],
)
def test_the_positive_class_is_a_thousand_or_one(labels, positive, classes):
    options = {"positive": positive, "one_vs_rest": len(labels) > 2}
    report = reportgen.evaluate(data=table(labels), **options).document
    assert report.classes == classes and report.lead.counts.tp + report.lead.counts.fn == 20


def test_sources_and_segments_of_a_thousand_are_matched_as_themselves():
    report = reportgen.evaluate(data=table([0, 1, 1], size=["1", "1,000"]), by="size").document
    pairs = compare(report, report).segments
    assert [(p.old.segment, p.new.segment) for p in pairs] == [
        ({"size": name},) * 2 for name in ("1", "1,000")
    ]
    with pytest.raises(reportgen.SettingsError, match="no source"):
        reportgen.evaluate(data=table([0, 1, 1], size=["500", "1,000"]), split="size", primary="1")


@pytest.mark.parametrize(
    ("labels", "positive", "saved_as", "called"),
    [
        ([0, 1, 2], 1, "0", "label ≠ 1"),
        ([0, 1, 2], 0, "1", "label ≠ 0"),
        ([0, 1, 2], 2, "not 2", "label ≠ 2"),
        ([-1, 0, 1], -1, "1", "label ≠ -1"),
        (["yes", "no", "maybe"], "yes", "no", "label ≠ yes"),
        (["LABEL_0", "LABEL_1", "LABEL_2"], "LABEL_1", "0", "not LABEL_1"),
        (["cat", "dog", "eel"], "cat", "not cat", "not cat"),
        ([0, 1], 1, "0", "label = 0"),
    ],
)
def test_the_rest_is_never_called_by_one_of_its_labels(labels, positive, saved_as, called):
    options = {"positive": positive, "one_vs_rest": True, "downsampled": 0.5}
    report = reportgen.evaluate(data=table(labels), **options).document
    assert (report.classes[0], Words.of(report).negative) == (saved_as, called)
    assert report.data.negative_is_rest == (len(labels) > 2)
    assert (f"“not {positive}” rows" in report.sampling.weighting) == (len(labels) > 2)


def test_the_rest_in_a_report_of_format_1():
    old = (SAVED / "format-1/binary.json").read_text("utf-8")
    of_many = old.replace(json.dumps('"0" negative')[1:], 'all others negative"')
    found = [Words.of(from_bytes(each.encode(), "old")).negative for each in (old, of_many)]
    assert found == ["label = 0", "label ≠ 1"]
