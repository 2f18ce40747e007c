"""Every form of several labels a row gives the same matrices."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from test_folds import refusal, tallied

NAMES = ["spam", "hate speech", "fraud", "never"]
RNG = np.random.default_rng(0)
TRUTH = RNG.random((80, 4)) < [0.5, 0.3, 0.2, 0]
CHANCE = (0.3 * TRUTH + 0.01 + 0.68 * RNG.random((80, 4))).round(3)
FLAGGED = CHANCE > 0.5


def wide(pattern, matrix):
    return pd.DataFrame(matrix, columns=[pattern.format(name) for name in NAMES])


def lists(matrix):
    return [[name for name, has in zip(NAMES, row, strict=True) if has] for row in matrix]


def table(*parts, **columns):
    return pd.concat(parts, axis=1).assign(**columns)


def check(found, names=NAMES, values=CHANCE, kind="probability", rows=slice(None)):
    tally, about = found
    assert sorted(about.labels) == sorted(names) and about.classes == ["absent", "present"]
    order, model = [about.labels.index(name) for name in names], tally.models[-1]
    assert tally.label.dtype == bool and tally.label.flags.f_contiguous
    assert model.values.flags.f_contiguous and model.kind == kind
    assert np.array_equal(tally.label[:, order], TRUTH[rows, : len(names)])
    assert np.array_equal(model.values[:, order], values[rows, : len(names)])


@pytest.fixture
def csv(tmp_path):
    def write(rows, name="rows.csv", **how):
        rows.to_csv(tmp_path / name, index=False, **how)
        return tmp_path / name

    return write


ONES, SCORES = wide("{}", TRUTH * 1), wide("p_{}", CHANCE)
COLUMNS = table(ONES, SCORES)


@pytest.mark.parametrize(
    ("no", "yes", "positive"),
    [
        (0, 1, None),
        (0.0, 1.0, None),
        (False, True, None),
        ("No", "yes", None),
        (-1, 1, None),
        ("absent", "present", "present"),
        (1, 0, 0),
    ],
)
def test_a_column_for_each_label(csv, no, yes, positive):
    rows = table(wide("{}", np.where(TRUTH, yes, no)), SCORES.iloc[:, ::-1])
    for data in (rows, csv(rows)):
        check(found := tallied(data, label=NAMES, score="p_{}", positive=positive))
        assert list(found[1].labels) == NAMES


@pytest.mark.parametrize("scores", ["p_{}", "{}_score", "y_pred_{}", "y_{}_prob", "{}", "P({})"])
def test_patterns(csv, scores):
    file = csv(table(wide("y_{}", TRUTH), wide(scores, CHANCE), age=range(80)))
    check(tallied(file, label="y_{}", score=scores))
    check(tallied(file, label="y_{}"))
    named = [f"y_{name}" for name in NAMES]
    check(tallied(file, label=named, score=scores), named)


def test_a_pattern_finds_a_header_that_a_spreadsheet_has_retyped(tmp_path):
    rows = table(wide("Y {}", TRUTH * 1), wide("P {}", CHANCE))
    (file := tmp_path / "r.csv").write_text("Scores\n\n" + rows.to_csv(sep=";", decimal=","))
    check(tallied(file, label="y_{}", score="p_{}"))


def test_the_most_labels_are_found_among_their_own_names():
    names = [f"l{at}" for at in range(2000)]
    row = {**{f"y_{name}": 1 for name in names}, **{f"p_{name}": 0.5 for name in names}}
    assert tallied([row], label="y_{}")[1].labels == tuple(names)


def test_a_bare_pattern_takes_the_labels_that_are_scored():
    check(tallied(COLUMNS.assign(age=range(80)), label="{}", score="p_{}"))
    check(tallied(COLUMNS, label=COLUMNS.columns[:4]))


def test_several_models_each_of_its_kind():
    rows = table(ONES, wide("a_{}", FLAGGED * 1), wide("b_{}", CHANCE * 9), wide("c_{}", CHANCE))
    tally, _ = found = tallied(rows, label=NAMES, score=["old=a_{}", "b_{}", "new=c_{}"])
    check(found)
    assert [(m.name, m.kind) for m in tally.models[:2]] == [("old", "probability"), ("b", "rank")]
    assert "each could" in refusal(table(COLUMNS, wide("{}_logit", CHANCE)), label=NAMES)


@pytest.mark.parametrize(
    "printed",
    [
        str,
        json.dumps,
        lambda row: str(np.array(row)),
        lambda row: str(set(row)),
        lambda row: str(tuple(row)),
        "|".join,
        ", ".join,
        ";".join,
    ],
)
@pytest.mark.parametrize("scores", ["{}", "p_{}"])
def test_lists_in_a_csv_file(csv, printed, scores):
    rows = wide(scores, CHANCE).assign(tags=list(map(printed, lists(TRUTH))), share=CHANCE[:, 0])
    check(tallied(csv(rows), label="tags"))


def test_real_lists(tmp_path):
    rows = wide("{}", CHANCE).assign(tags=lists(TRUTH))
    rows.to_parquet(tmp_path / "r.parquet")
    rows.to_json(tmp_path / "r.jsonl", orient="records", lines=True)
    for data in (rows, tmp_path / "r.parquet", tmp_path / "r.jsonl"):
        check(tallied(data, label="tags"))
    check(tallied(rows, label="tags", classes=NAMES[:3]), NAMES[:3])


BY_NAME = wide("{}", CHANCE).to_dict("records")


@pytest.mark.parametrize(
    ("scores", "options"),
    [
        (BY_NAME, {}),
        ([[{"label": k, "score": v} for k, v in row.items()] for row in BY_NAME], {}),
        (CHANCE.tolist(), {"classes": NAMES}),
    ],
)
@pytest.mark.parametrize("truth", [lists(TRUTH), list(map("|".join, lists(TRUTH)))])
def test_scores_in_one_column(csv, truth, scores, options):
    rows = pd.DataFrame({"labels": truth, "scores": scores})
    for data in (rows, csv(rows)):
        check(tallied(data, **options))


def test_records_of_flags(csv):
    rows = pd.DataFrame({"has": wide("{}", TRUTH).to_dict("records"), "label_scores": BY_NAME})
    check(tallied(rows, label="has"))
    check(tallied(csv(rows), label="has"))


def test_numbered_labels():
    numbers = [np.flatnonzero(row).tolist() for row in TRUTH]
    check(tallied(label=numbers, score=CHANCE), list("0123"))


def test_decisions(csv):
    both = pd.DataFrame({"tags": lists(TRUTH), "predicted": lists(FLAGGED)})
    joined = both.map("|".join)
    assert "such as an id" in refusal(csv(joined), label="tags", classes=NAMES)
    joined["id"] = range(80)
    for found in (
        tallied(both, label="tags"),
        tallied(both.assign(old=both.tags), label="tags", score=["old", "predicted"]),
        tallied(csv(both), label="tags", score="predicted"),
        tallied(csv(both), label="tags", predicted="predicted"),
        tallied(csv(joined, "joined.csv"), label="tags", classes=NAMES),
        tallied(table(ONES, wide("pred_{}", FLAGGED)), label=NAMES),
        tallied(table(ONES, wide("m_{}", FLAGGED)), label=NAMES, predicted="m_{}"),
        tallied(label=TRUTH, predicted=FLAGGED, classes=NAMES),
        tallied(label=TRUTH, score=FLAGGED, classes=NAMES),
    ):
        check(found, values=FLAGGED, kind="labels")
    beside = tallied(label=TRUTH, score=CHANCE, predicted=FLAGGED)[0].models[0]
    assert beside.kind == "probability" and np.array_equal(beside.predicted, FLAGGED)


@pytest.mark.parametrize(
    "truth", [TRUTH, TRUTH * 1.0, (TRUTH * 1).tolist(), sparse.csr_matrix(TRUTH * 1), ONES]
)
def test_matrices(truth):
    pairs = [np.c_[1 - each, each] for each in CHANCE.T]
    for scores in (
        CHANCE,
        np.asfortranarray(CHANCE),
        pairs,
        np.array(pairs),
        SCORES,
        {"a": CHANCE, "b": pairs},
    ):
        check(tallied(label=truth, score=scores, classes=np.array(NAMES)))


def test_names_of_matrices():
    check(tallied(label=TRUTH, score=CHANCE), list("0123"))
    check(tallied(label=ONES, score=SCORES.iloc[:, ::-1]))
    check(tallied(label=TRUTH, score=wide("{}", CHANCE)))
    check(tallied(label=wide("{}", np.where(TRUTH, "yes", "no")), score=CHANCE))
    single = CHANCE.astype(np.float32)
    assert tallied(label=ONES, score=single)[0].models[0].values.dtype == np.float32


def test_a_forest_that_never_saw_a_label():
    forest = RandomForestClassifier(3, random_state=0).fit(CHANCE, TRUTH * 1)
    outputs = forest.predict_proba(CHANCE)
    wanted = np.column_stack([*(each[:, 1] for each in outputs[:3]), np.zeros(80)])
    check(tallied(label=TRUTH, score=outputs, classes=NAMES), values=wanted)


@pytest.mark.parametrize("width", [2, 3, 12])
def test_one_hot_classes(width):
    actual = np.arange(80) % min(width, 11)
    flags, logits = np.eye(width)[actual], np.random.default_rng(1).normal(size=(80, width))
    softmax = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    named = {"classes": list("lkjihgfedcba")[:width], "positive": "k" if width == 2 else None}
    for options in ({"score": softmax}, {"score": logits}, {"score": softmax, **named}):
        tally, about = tallied(label=flags, **options)
        assert not about.labels and "one-hot" in about.provenance.understood[0]
        assert np.array_equal(tally.label, actual)
    assert np.array_equal(tally.models[0].values, softmax[:, 1] if width == 2 else softmax)
    assert np.array_equal(tallied(label=flags, predicted=flags[::-1])[0].label, actual)
    _, about = tallied(label=flags, score=1 / (1 + np.exp(-logits)))
    assert len(about.labels) == width and "each row has one" in about.provenance.understood[0]


def test_classes_that_only_look_joined():
    classes = ["a", "b", "a|b", "[1]"]
    rows = pd.DataFrame(np.eye(4)[np.arange(80) % 4], columns=classes).assign(label=classes * 20)
    assert tallied(rows)[1].classes == classes


def test_a_decimal_comma_joins_no_labels():
    rows = {"label": ["1,0", "0,0"] * 5, "p0": [0.2, 0.7] * 5, "p1": [0.8, 0.3] * 5}
    assert tallied(rows)[1].classes == ["0", "1"]


def test_ranges_are_classes():
    ranges = ["[0, 5]", "[6, 10]", "[11, 20]"] * 9
    assert len(tallied(label=ranges, predicted=ranges[::-1])[1].classes) == 3


def test_the_other_options_work(csv):
    rows = COLUMNS.assign(
        id=range(80),
        w=2,
        n=3,
        ward=np.arange(80) // 4,
        s=["test", "train"] * 40,
        k=[1, 1, 2, 2] * 20,
    ).astype({"fraud": float})
    rows.loc[3, "fraud"], rows.loc[5, "p_spam"] = np.nan, np.nan
    truth = csv(rows[["id", *NAMES]][::-1], "truth.csv")
    options = {"weight": "w", "count": "n", "cluster": "ward", "split": "s", "fold": "k", "by": "s"}
    options |= {"id": "id", "truth": truth, "label": NAMES, "where": "id!=0", "search": "*"}
    file = csv(rows.drop(columns=NAMES).assign(region=list("ab") * 40))
    assert 'column "fraud" has no value' in refusal(file, **options)
    tally, about = found = tallied(file, drop_missing=True, **options)
    check(found, rows=np.delete(np.arange(80), [0, 3, 5]))
    assert tally.design.mass == 77 * 6 and tally.design.units == 20
    assert [each.column for each in about.other_columns.searched] == ["region"]
    assert not about.other_columns.skipped


def test_scores_under_the_labels_own_names_beside_a_truth_file(csv):
    truth = csv(ONES.assign(id=range(80)), "truth.csv")
    check(tallied(csv(wide("{}", CHANCE).assign(id=range(80))), label=NAMES, truth=truth, id="id"))


TAGS = wide("{}", CHANCE).assign(tags=lists(TRUTH))


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (TAGS.drop(columns="fraud"), {"label": "tags"}, '"fraud" has no score'),
        (TAGS.assign(tags=[None, *TAGS.tags[1:]]), {"label": "tags"}, "has no label"),
        (TAGS.assign(tags=["?!", *map(str, TAGS.tags[1:])]), {"label": "tags"}, "hold lists"),
        (TAGS, {"label": "tags", "positive": "spam"}, "positive= does not go"),
        (COLUMNS.drop(columns="p_fraud"), {}, 'no column for the label "fraud"'),
        (COLUMNS, {"score": "p_spam"}, "one score a row"),
        (COLUMNS.assign(never=[2] + [0] * 79), {}, 'position 0: column "never" holds "2"'),
        (COLUMNS, {"label": "q_{}"}, "fits no column"),
        (COLUMNS, {"downsampled": 0.1}, "downsampled= does not go"),
        (COLUMNS, {"one_vs_rest": True}, "one_vs_rest= does not go"),
        (COLUMNS, {"prevalence": 0.1}, "prevalence= does not go"),
        (COLUMNS, {"score_is": "confidence"}, '"confidence" does not go'),
        (None, {"label": TRUTH, "score": CHANCE[:, :3]}, "has 3 values a row"),
        (None, {"label": TRUTH, "score": CHANCE, "classes": "a,b"}, "the truth has 4 labels"),
        (None, {"label": TRUTH, "score": CHANCE, "classes": "a,b,c,c"}, '"c"'),
        (None, {"label": CHANCE, "score": CHANCE}, "continuous"),
        (None, {"label": lists(TRUTH), "score": CHANCE}, "classes="),
        (None, {"label": np.ones((2, 2001)), "score": np.ones((2, 2001))}, "2,000"),
    ],
)
def test_what_is_refused(data, options, cause):
    assert cause in refusal(data, **{"label": NAMES, **options})
