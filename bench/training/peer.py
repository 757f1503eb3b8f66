"""The `table` graph in pandas and scikit-learn. Usage: peer.py COMMAND TABLE TARGET [OPTIONS]

It has the candidates, row limits and nested folds of graphs/table.yaml. `train` and `eval` print
the score as JSON, and `run` writes a row for each of the table's. Folds run on several
processes, and a saved model on several threads.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import pickle
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from numpy.typing import NDArray

Array = NDArray[Any]
Candidate = tuple[Any, int]  # an estimator, and the most rows that it learns from

FOLDS = 5
SEARCH_ROWS = 2000
SWEPT_ROWS = 5000
MAPPED_ROWS = 700
TREE_ROWS = 5000
ALL = sys.maxsize
INHERITED: list[Any] = []  # by forked workers, so that the table is not sent to them


# Imports are slow, so each command makes only its own.
def candidates(classifies: bool, searches: bool) -> list[Candidate]:
    if classifies:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Lda

        if not searches:
            return [(Lda(solver="lsqr", shrinkage="auto"), ALL)]
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.svm import SVC

        return [
            (Lda(solver="lsqr"), ALL),
            (Lda(solver="lsqr", shrinkage="auto"), ALL),
            *((SVC(C=c), 4000) for c in (1, 30)),
            (RandomForestClassifier(random_state=0), 100_000),
        ]
    from sklearn.linear_model import Ridge

    if not searches:
        return [(Ridge(), ALL)]
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.neural_network import MLPRegressor

    network = MLPRegressor(
        hidden_layer_sizes=[64],
        activation="tanh",
        batch_size=32,
        learning_rate_init=0.01,
        max_iter=150,
        early_stopping=True,
        validation_fraction=0.2,
        n_iter_no_change=20,
        random_state=0,
    )
    return [
        *((Ridge(alpha=alpha), ALL) for alpha in (0.1, 100)),
        *((KernelRidge(alpha=1 / c, kernel="rbf"), 2000) for c in (1, 30)),
        (network, 20_000),
        (ExtraTreesRegressor(min_samples_leaf=2, random_state=0), 100_000),
    ]


def sample(count: int, most: int) -> Array | slice:
    return slice(None) if count <= most else np.linspace(0, count - 1, most, dtype=int)


def fitted(candidate: Candidate, x: Array, y: Array) -> dict[str, Any]:
    estimator = sklearn.clone(candidate[0])
    rows = sample(len(x), candidate[1])
    x, y = x[rows], y[rows]
    if hasattr(estimator, "max_samples") and len(x) > TREE_ROWS:
        estimator.set_params(bootstrap=True, max_samples=TREE_ROWS)
    mean, deviation = x.mean(axis=0), x.std(axis=0)
    level = y.mean() if y.dtype.kind == "f" else 0
    estimator.fit((x - mean) / deviation, y - level)
    return {"estimator": estimator, "scale": (mean, deviation), "level": level}


def predicted(model: dict[str, Any], x: Array, each: Any = map) -> Array:
    mean, deviation = model["scale"]
    # A kernel of a million rows at once would not fit in memory.
    parts = np.array_split(x, 1 + len(x) // 10_000)
    said = each(lambda p: model["estimator"].predict((p - mean) / deviation), parts)
    return np.asarray(np.concatenate(list(said)) + model["level"])


def error(said: Array, y: Array) -> float:
    numbers = y.dtype.kind == "f"
    return float(np.sqrt(np.mean((said - y) ** 2)) if numbers else np.mean(said != y))


def best(options: list[Candidate], x: Array, y: Array) -> Candidate:
    if len(options) == 1:
        return options[0]
    rows = sample(len(x), SEARCH_ROWS)
    x, y = x[rows], y[rows]
    return min(options, key=lambda one: error(validated([one], x, y), y))


def fold_answers(options: list[Candidate], x: Array, y: Array, fold: int) -> Array:
    test = slice(fold * len(x) // FOLDS, (fold + 1) * len(x) // FOLDS)
    known = np.delete(x, test, axis=0), np.delete(y, test)
    return predicted(fitted(best(options, *known), *known), x[test])


def validated(options: list[Candidate], x: Array, y: Array) -> Array:
    return np.concatenate([fold_answers(options, x, y, i) for i in range(FOLDS)])


# A fold's answers or, after the last fold, the winner and its fit on all rows.
def outer_task(fold: int) -> Any:
    options, x, y = INHERITED
    if fold < FOLDS:
        return fold_answers(options, x, y, fold)
    winner = best(options, x, y)
    return winner, fitted(winner, x, y)


def report(path: str, winner: Candidate, x: Array, y: Array, said: Array) -> None:
    from matplotlib.figure import Figure
    from sklearn.feature_selection import f_classif, f_regression
    from sklearn.manifold import TSNE
    from sklearn.metrics import confusion_matrix

    numbers = y.dtype.kind == "f"
    figure = Figure(figsize=(8, 24))
    agreement, ranking, correlations, sweep, islands = figure.subplots(5)
    rows = sample(len(x), SWEPT_ROWS)
    if numbers:
        agreement.plot(y[rows], said[rows], ".")
    else:
        agreement.imshow(confusion_matrix(y, said))
    x, y = x[rows], y[rows]
    strengths = (f_regression if numbers else f_classif)(x, y)[0]
    order = np.argsort(-strengths)
    ranking.bar(range(len(order)), strengths[order])
    correlations.imshow(np.corrcoef(x.T))
    counts = range(1, len(order) + 1)
    sweep.plot([error(validated([winner], x[:, order[:n]], y), y) for n in counts])
    rows = sample(len(x), MAPPED_ROWS)
    scaled = (x[rows] - x.mean(axis=0)) / x.std(axis=0)
    islands.scatter(*TSNE(max_iter=400).fit_transform(scaled).T, c=y[rows])
    figure.savefig(path, format="svg")


def write_rows(model: dict[str, Any], x: Array, said: Array, source: str) -> None:
    low, high = model["range"]
    unlike = ((x < low) | (x > high)).any(axis=1)
    columns = {
        "source": source,
        "quality": pd.Categorical.from_codes(unlike.astype(int), ["good", "uncertain"]),
        "answer": pd.Categorical.from_codes(said, model["classes"])
        if model["classes"]
        else said.round(4),
    }
    pd.DataFrame(columns).to_csv(sys.stdout, index_label="frame")


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("command", "table", "target", "--model", "--report"):
        parser.add_argument(name)
    parser.add_argument("--linear", action="store_true")
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)

    classifies = given.target == "state"
    table = pd.read_csv(given.table, dtype={"state": "category"})
    truth = table.pop(given.target)
    x, y = table.to_numpy(), (truth.cat.codes if classifies else truth).to_numpy()
    if given.model and given.command != "train":
        model = pickle.loads(Path(given.model).read_bytes())
        with ThreadPoolExecutor(given.threads) as threads:
            said = predicted(model, x, threads.map)
        if given.command == "run":
            return write_rows(model, x, said, given.table)
    else:
        INHERITED.extend([candidates(classifies, not given.linear), x, y])
        tasks = range(FOLDS + bool(given.model or given.report))
        with multiprocessing.get_context("fork").Pool(given.threads) as pool:
            results = pool.map(outer_task, tasks, chunksize=1)
            pool.close()
            pool.join()
        said = np.concatenate(results[:FOLDS])
        if given.report:
            report(given.report, results[FOLDS][0], x, y, said)
    if given.command == "train":
        model = results[FOLDS][1]
        model["range"] = x.min(axis=0), x.max(axis=0)
        model["classes"] = list(truth.cat.categories) if classifies else []
        Path(given.model).write_bytes(pickle.dumps(model))
    wrong = error(said, y)
    print(json.dumps({"accuracy": 1 - wrong} if classifies else {"rmse": wrong}))


if __name__ == "__main__":
    main()
