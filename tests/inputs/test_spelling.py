"""Labels, segments, sources and filters agree on when two spellings are one value."""

import itertools
import re

import pytest

import reportgen
from reportgen.inputs.table.column import categories, text_cells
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
