"""Times each learner beside scikit-learn's on one thread. Usage: compare.py TIME_LEARNERS [WORD]

Both standardise, and iterative ones run a fixed number of rounds. Times are the best of three, in
processor time. A ratio above 1 means that oreflow is faster. oreflow also checks that each row is
like the training rows, so the last ratio is to a peer that does that too.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble, neighbors, svm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

TRAINING_ROWS = 2000
TEST_ROWS = 1000
CLASSES = 5
SINGLE_ROWS = 10
NETWORK = "batch: 100, epochs: 30, patience: 0"


def network(kind: Any, hidden: list[int]) -> Any:
    return kind(
        hidden_layer_sizes=hidden,
        activation="tanh",
        batch_size=100,
        max_iter=30,
        n_iter_no_change=30,
    )


def mixture() -> Any:
    return GaussianMixture(
        CLASSES, reg_covar=1e-3, tol=0, max_iter=30, init_params="random_from_data"
    )


# Node, its parameters, features, and the peer.
CASES: list[tuple[str, str, int, Any]] = [
    ("classify.gmm", "iterations: 30, tolerance: 0", 4, mixture()),
    ("classify.gmm", "iterations: 30, tolerance: 0", 10, mixture()),
    ("classify.gmm", "iterations: 30, tolerance: 0", 38, mixture()),
    ("classify.mlp", f"hidden: [25], {NETWORK}", 16, network(MLPClassifier, [25])),
    (
        "regress.mlp",
        f"hidden: [128, 32, 8], {NETWORK}",
        4,
        network(MLPRegressor, [128, 32, 8]),
    ),
    ("classify.lda", "shrinkage: 0", 38, LinearDiscriminantAnalysis()),
    ("classify.naive_bayes", "", 38, GaussianNB()),
    ("classify.knn", "", 38, neighbors.KNeighborsClassifier()),
    ("classify.svm", "", 38, svm.SVC(C=10)),
    ("classify.svm", "", 512, svm.SVC(C=10)),
    ("classify.random_forest", "trees: 50", 38, ensemble.RandomForestClassifier(50)),
    ("classify.extra_trees", "trees: 50", 38, ensemble.ExtraTreesClassifier(50)),
    ("regress.ridge", "", 38, Ridge()),
    ("regress.svr", "", 38, svm.SVR(C=10)),
    ("regress.lssvm", "", 38, KernelRidge(alpha=0.1, kernel="rbf")),
    ("regress.random_forest", "trees: 50", 10, ensemble.RandomForestRegressor(50)),
    ("regress.extra_trees", "trees: 50", 10, ensemble.ExtraTreesRegressor(50)),
]


def make_table(features: int, classifies: bool) -> NDArray[np.float64]:
    random = np.random.RandomState(0)
    rows = TRAINING_ROWS + TEST_ROWS
    labels = random.randint(CLASSES, size=rows)
    centres = random.randn(CLASSES, features) * 2.5 / np.sqrt(features)
    values = random.randn(rows, features) + centres[labels]
    targets = (
        np.sin(values[:, 0])
        + values[:, 1] * values[:, 2] / 2
        + 0.2 * random.randn(rows)
    )
    return np.column_stack(
        [values, labels if classifies else (targets - targets.mean()) / targets.std()]
    )


def best_s(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, timer=time.process_time, number=1, repeat=3))


def novelty_check(
    known: NDArray[np.float64],
) -> Callable[[NDArray[np.float64]], object]:
    low, high, centre = known.min(axis=0), known.max(axis=0), known.mean(axis=0)
    blocks = [slice(first, first + 64) for first in range(0, known.shape[1], 64)]
    whiteners = [
        np.linalg.inv(np.linalg.cholesky(np.cov(known[:, b].T))).T for b in blocks
    ]

    def check(rows: NDArray[np.float64]) -> object:
        offsets = rows - centre
        white = (offsets[:, b] @ w for b, w in zip(blocks, whiteners, strict=True))
        squares = sum(np.einsum("ij,ij->i", part, part) for part in white)
        return ((rows < low) | (rows > high)).any(axis=1) | (squares > 100)

    return check


def compare(program: str, node: str, params: str, features: int, peer: Any) -> str:
    classifies = node.startswith("classify.")
    table = make_table(features, classifies)
    with tempfile.NamedTemporaryFile() as file:
        table.tofile(file.name)
        command = [
            program,
            node,
            f"{{{params}}}",
            file.name,
            str(features),
            str(TRAINING_ROWS),
        ]
        fit_s, predict_s, score = map(float, subprocess.check_output(command).split())

    known, asked = np.split(np.ascontiguousarray(table[:, :-1]), [TRAINING_ROWS])
    answers, truths = np.split(table[:, -1], [TRAINING_ROWS])
    model = make_pipeline(StandardScaler(), peer)
    peer_fit_s = best_s(lambda: model.fit(known, answers))
    batch_s = best_s(lambda: model.predict(asked))
    single_s = best_s(lambda: [model.predict(row[None]) for row in asked[:SINGLE_ROWS]])
    check = novelty_check(known)
    checked_s = batch_s + best_s(lambda: check(asked))
    errors = model.predict(asked) - truths
    peer_score = np.mean(errors == 0) if classifies else np.mean(abs(errors))
    # scikit-learn's mixture gives clusters, not classes.
    scores = f"{score:.3f} / " + (
        "-" if isinstance(peer, GaussianMixture) else f"{peer_score:.3f}"
    )
    single_ratio = single_s / SINGLE_ROWS / (predict_s / TEST_ROWS)
    return (
        f"  {node:24}{features:9}{fit_s * 1e3:9.1f}{peer_fit_s / fit_s:7.1f}"
        f"{predict_s / TEST_ROWS * 1e6:10.2f}{single_ratio:9.0f}{batch_s / predict_s:9.1f}"
        f"{checked_s / predict_s:9.1f}  {scores}"
    )


def main(program: str, word: str = "") -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(
        f"  {TRAINING_ROWS} rows. oreflow predicts row by row; the peer so, and {TEST_ROWS} at once."
    )
    print(
        f"  {'node':24} features   fit ms  ratio  µs a row  vs rows  vs bulk  checked  accuracy or MAE, ours / peer's"
    )
    for node, params, features, peer in CASES:
        if word in node:
            print(compare(program, node, params, features, peer), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
