"""Remake the example data: python examples/make_examples.py (needs the test extra)."""

from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.datasets import anes96

HERE = Path(__file__).parent
HEAVY_USE = 6  # doctor visits in a year


def rand_years() -> pd.DataFrame:
    """The RAND Health Insurance Experiment, with a row for each year of each person."""
    source = resources.files("statsmodels") / "datasets/randhie/src/randhie.csv"
    return pd.read_csv(str(source)).sort_values(["zper", "year"], ignore_index=True)


def doctor_visits() -> pd.DataFrame:
    """Heavy use of doctor visits, split by person."""
    years = rand_years()
    heavy = years.mdvis >= HEAVY_USE
    # Known before the year begins: the plan, the person, and what they used the year before.
    basics = years[["xage", "female", "child", "logc", "idp", "linc", "disea", "physlm", "hlthp"]]
    last_year = years.groupby("zper")[["mdvis", "meddol", "totadm"]].shift()
    fuller = pd.concat([basics, years[["site", "mhi", "xghindx", "educdec"]], last_year], axis=1)

    person = years.zper.rank(method="dense").astype(int)
    part = np.random.default_rng(0).choice(
        ["train", "validation", "holdout"], person.max() + 1, p=[0.5, 0.2, 0.3]
    )[person]
    train = part == "train"
    logistic = make_pipeline(StandardScaler(), LogisticRegression())
    boosting = HistGradientBoostingClassifier(max_depth=3, learning_rate=0.05, random_state=0)
    scored = pd.DataFrame(
        {
            "person": person,
            "split": part,
            "heavy_use": heavy.astype(int),
            "logistic": logistic.fit(basics[train], heavy[train]).predict_proba(basics)[:, 1],
            "boosting": boosting.fit(fuller[train], heavy[train]).predict_proba(fuller)[:, 1],
            "site": "site " + years.site.astype(str),
            "sex": np.where(years.female == 1, "female", "male"),
            "age": years.xage.astype(int),
            "spending": years.meddol.round(2),
        }
    )
    return scored[~train].round(5)


def health_services() -> pd.DataFrame:
    """The kinds of care that each person used in the second year, predicted from the first."""
    years = rand_years()
    use = {
        "doctor": "mdvis",
        "other_provider": "notmdvis",
        "drugs": "drugdol",
        "supplies": "suppdol",
        "mental_health": "mentvis",
        "hospital": "totadm",
    }
    first, second = (years[years.year == year].set_index("zper") for year in (1, 2))
    first, second = first.align(second, join="inner", axis=0)
    person = first[["xage", "female", "child", "logc", "idp", "linc", "disea", "physlm", "mhi"]]
    known = pd.concat([person, np.log1p(first[list(use.values())])], axis=1)
    train, test = train_test_split(known.index, test_size=2000, random_state=0)
    scored = pd.DataFrame(index=test)
    for label, column in use.items():
        scored[label] = (second.loc[test, column] > 0).astype(int)
    for label, column in use.items():
        model = make_pipeline(StandardScaler(), LogisticRegression())
        model.fit(known.loc[train], second.loc[train, column] > 0)
        scored[f"p_{label}"] = model.predict_proba(known.loc[test])[:, 1].round(4)
    return scored.assign(age_group=np.where(first.child[test] == 1, "child", "adult"))


def votes() -> pd.DataFrame:
    """Two models in three repeats of five folds, and then refitted for a holdout."""
    survey = anes96.load_pandas().data
    # Without the party that people identify with, which all but gives the vote away.
    known, dole = survey.drop(columns=["vote", "PID", "popul"]), survey.vote.astype(int)
    models = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "forest": RandomForestClassifier(200, min_samples_leaf=5, random_state=0),
    }

    def scored(train: pd.Index, test: pd.Index, **place: object) -> pd.DataFrame:
        scores = {
            name: model.fit(known.loc[train], dole[train]).predict_proba(known.loc[test])[:, 1]
            for name, model in models.items()
        }
        vote = np.where(dole[test], "Dole", "Clinton")
        return pd.DataFrame({"respondent": test + 1, **place, "vote": vote, **scores})

    rest, holdout = train_test_split(known.index, test_size=0.25, stratify=dole, random_state=0)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0).split(rest, dole[rest])
    parts = []
    for at, (train, test) in enumerate(folds):
        name = f"Fold{at % 5 + 1}.Rep{at // 5 + 1}"
        parts.append(scored(rest[train], rest[test], split="cross-validation", fold=name))
    return pd.concat([*parts, scored(rest, holdout, split="holdout")]).round(4)


def biopsies() -> pd.DataFrame:
    """Cross-validated probabilities from only the cell nuclei's mean size, texture and shape."""
    data = load_breast_cancer(as_frame=True)
    known = data.data[["mean radius", "mean texture", "mean smoothness", "mean symmetry"]]
    diagnosis = data.target_names[data.target]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    risk = cross_val_predict(model, known, diagnosis == "malignant", cv=10, method="predict_proba")
    return pd.DataFrame({"diagnosis": diagnosis, "risk": risk[:, 1].round(4)})


def digits() -> pd.DataFrame:
    """Cross-validated probabilities of a deliberately plain model."""
    images, digit = load_digits(return_X_y=True)
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
    probabilities = cross_val_predict(model, images, digit, cv=5, method="predict_proba")
    scored = pd.DataFrame(probabilities.round(5)).add_prefix("prob_")
    return scored.assign(digit=digit)[["digit", *scored]]


def invented(
    column: str, classes: tuple[str, str], tp: int, fp: int, fn: int, tn: int
) -> pd.DataFrame:
    """Made-up scores that give a published confusion table at a threshold of 0.5."""
    rng = np.random.default_rng(tp)
    parts = []
    for name, flagged, left in ((classes[1], tp, fn), (classes[0], fp, tn)):
        # Logistic noise, placed so that the right share of the class lies above a half.
        size = flagged + left
        quantiles = (np.arange(size) + rng.uniform(0.1, 0.9, size)) / size
        log_odds = 0.6 * np.log(quantiles / (1 - quantiles) * flagged / left)
        risk = (1 / (1 + np.exp(-log_odds))).round(4)
        risk[left:] = risk[left:].clip(0.5001)
        parts.append(pd.DataFrame({column: name, "risk": risk}))
    return pd.concat(parts).sample(frac=1, random_state=0)


if __name__ == "__main__":
    tables = {
        "doctor_visits": doctor_visits(),
        "health_services": health_services(),
        "votes": votes(),
        "biopsies": biopsies(),
        "digits": digits(),
        "infection": invented("status", ("healthy", "infected"), 117, 202, 49, 132),
        "readmission": invented("readmitted", ("no", "yes"), 512, 506, 123, 459),
    }
    for name, table in tables.items():
        table.to_csv(HERE / f"{name}.csv", index=False, lineterminator="\n")
