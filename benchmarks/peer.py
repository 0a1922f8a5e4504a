"""scikit-learn's side of each benchmark, run as its own process: peer.py JOB-AS-JSON."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file

job = json.loads(sys.argv[1])
if job["intelex"]:
    from sklearnex.svm import SVC
else:
    from sklearn.svm import SVC

JOBS, ROUNDS = job["jobs"], 50
GRID = {"C": 2.0 ** np.arange(-5, 16, 2), "gamma": 2.0 ** np.arange(3, -16, -2)}


def load(path: str) -> tuple:
    features, labels = load_svmlight_file(path, n_features=job.get("features"), zero_based=False)
    if not job.get("sparse"):
        return features.toarray(), labels
    features.indices = features.indices.astype(np.int32)
    features.indptr = features.indptr.astype(np.int32)
    return features, labels


def tuned(features: np.ndarray, labels: np.ndarray, jobs: int) -> tuple[dict, float]:
    from sklearn.model_selection import GridSearchCV, StratifiedKFold

    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(SVC(), GRID, cv=folds, n_jobs=jobs, refit=False).fit(features, labels)
    return search.best_params_, search.best_score_


def estimator(method: str, cost: float, gamma: float, rows: int, jobs: int) -> object:
    if method == "svm":
        return SVC(C=cost, gamma=gamma)
    from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier

    if method == "bagging":
        return BaggingClassifier(SVC(C=cost, gamma=gamma), ROUNDS, n_jobs=jobs, random_state=0)
    if method == "subspace":
        # Half the features make distances half as long, as docs/extending.md has it.
        svm = SVC(C=cost, gamma=2 * gamma)
        return BaggingClassifier(svm, ROUNDS, max_features=0.5, n_jobs=jobs, random_state=0)
    if method == "default subspace":
        return BaggingClassifier(SVC(), ROUNDS, max_features=0.5, n_jobs=jobs, random_state=0)
    # AdaBoost's row weights sum to 1, so C must be n times as large to mean the same.
    return AdaBoostClassifier(SVC(C=cost * rows, gamma=gamma), n_estimators=ROUNDS, random_state=0)


def run_grid() -> dict:
    return {"accuracy": 100 * tuned(*load(job["data"]), JOBS)[1]}


def run_ensemble() -> dict:
    features, labels = load(job["data"])
    model = estimator(job["method"], job["cost"], job["gamma"], len(labels), JOBS)
    model.fit(features, labels)
    found = {"members": len(model.estimators_)}
    if job.get("model"):
        Path(job["model"]).write_bytes(pickle.dumps(model))
        return found
    return found | {"accuracy": 100 * model.score(*load(job["test"]))}


def run_predict() -> dict:
    model = pickle.loads(Path(job["model"]).read_bytes())
    return {"accuracy": 100 * model.score(*load(job["test"]))}


def nested_fold(features: np.ndarray, labels: np.ndarray, train: list, test: list) -> list[float]:
    from sklearn.preprocessing import MinMaxScaler

    if abs(features[train]).max() > 1:
        features = MinMaxScaler((-1, 1)).fit(features[train]).transform(features)
    best, _ = tuned(features[train], labels[train], 1)
    return [
        estimator(method, best["C"], best["gamma"], len(train), 1)
        .fit(features[train], labels[train])
        .score(features[test], labels[test])
        for method in ("svm", "bagging", "boost")
    ]


def run_compare() -> dict:
    from joblib import Parallel, delayed
    from sklearn.model_selection import StratifiedKFold

    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    sets = map(load, job["data"])
    work = [delayed(nested_fold)(*data, *split) for data in sets for split in folds.split(*data)]
    return {"accuracy": 100 * np.mean(Parallel(JOBS)(work))}


def run_trees() -> dict:
    import pandas as pd
    from sklearn.ensemble import HistGradientBoostingClassifier

    train, test = (pd.read_csv(job[part]) for part in ("data", "test"))
    for name in train.select_dtypes(exclude=["number", "bool"]):
        train[name], test[name] = train[name].astype("category"), test[name].astype("category")
    model = HistGradientBoostingClassifier(random_state=0).fit(train.iloc[:, :-1], train.label)
    return {"accuracy": 100 * model.score(test.iloc[:, :-1], test.label)}


print(json.dumps(globals()[f"run_{job['run']}"]()))
