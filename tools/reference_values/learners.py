"""Prints tests/learners/reference.txt: seeded rows, and what scikit-learn makes of them.

Each line is a name and its numbers. Predictions are for the rows after the first TRAINING_ROWS.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble, neighbors, neural_network, svm
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import mutual_info_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import KernelCenterer, StandardScaler

Array = NDArray[Any]
TRAINING_ROWS = 300
TEST_ROWS = 100
FEATURES = 7
CLASSES = 3
ACTIVATIONS = ("tanh", "relu", "logistic")


def make_rows() -> tuple[Array, Array, Array]:
    """Overlapping classes of unequal size, in correlated features of unequal scale."""
    random = np.random.RandomState(1)
    rows = TRAINING_ROWS + TEST_ROWS
    labels = random.choice(CLASSES, rows, p=[0.5, 0.3, 0.2])
    hidden = (
        random.randn(rows, FEATURES) + 0.9 * random.randn(CLASSES, FEATURES)[labels]
    )
    mixed = hidden @ (np.eye(FEATURES) + 0.3 * random.randn(FEATURES, FEATURES))
    targets = 10 + 2 * np.sin(mixed[:, 0]) + mixed[:, 1] + 0.2 * random.randn(rows)
    return (
        np.round(mixed * np.arange(1, FEATURES + 1) + 20, 3),
        labels,
        np.round(targets, 3),
    )


def uniforms() -> Iterator[float]:
    """SplitMix64 from the seed 0, as in learners/random.hpp."""
    state, mask = 0, 2**64 - 1
    while True:
        z = state = (state + 0x9E3779B97F4A7C15) & mask
        z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & mask
        z = ((z ^ z >> 27) * 0x94D049BB133111EB) & mask
        yield ((z ^ z >> 31) >> 11) / 2**53


def network(kind: Any, activation: str) -> Any:
    """Starts from oreflow's first weights and takes whole batches, so that every step is the same."""
    draws = uniforms()

    def first_weights(inputs: int, outputs: int, _dtype: object) -> tuple[Array, Array]:
        values = np.fromiter(draws, float, (inputs + 1) * outputs).reshape(-1, outputs)
        values = np.sqrt(6 / (inputs + outputs)) * (2 * values - 1)
        return values[:-1], values[-1]

    model = kind(
        hidden_layer_sizes=(25, 9),
        activation=activation,
        alpha=0,
        batch_size=TRAINING_ROWS,
        learning_rate_init=0.01,
        max_iter=40,
        n_iter_no_change=40,
        random_state=0,
    )
    model._init_coef = first_weights
    return model


def least_squares_svm(known: Array, answers: Array, asked: Array) -> Array:
    """Kernel ridge regression on a centred kernel is the same problem."""
    centre = KernelCenterer().fit(rbf_kernel(known))
    model = KernelRidge(alpha=1 / 10, kernel="precomputed")
    model.fit(centre.transform(rbf_kernel(known)), answers - answers.mean(0))
    return np.asarray(
        model.predict(centre.transform(rbf_kernel(asked, known))) + answers.mean(0)
    )


def shrunk_discriminant(known: Array, labels: Array, asked: Array) -> Array:
    """scikit-learn's intensity, applied to the pooled correlations; its own LDA shrinks class by class."""
    plain = LinearDiscriminantAnalysis(solver="lsqr").fit(known, labels)
    offsets = known - plain.means_[labels]
    shrinkage = ledoit_wolf_shrinkage(offsets / offsets.std(0))
    covariance = (1 - shrinkage) * plain.covariance_ + shrinkage * np.diag(
        offsets.var(0)
    )
    plain.coef_ = np.linalg.solve(covariance, plain.means_.T).T
    plain.intercept_ = np.log(plain.priors_) - (plain.coef_ * plain.means_).sum(1) / 2
    return np.asarray(plain.predict_proba(asked))


def mixture(known: Array, labels: Array, asked: Array) -> Array:
    groups = [known[labels == label] for label in range(CLASSES)]
    ridge = 1e-3 * np.eye(FEATURES)
    model = GaussianMixture(
        CLASSES,
        reg_covar=1e-3,
        tol=0,
        max_iter=20,
        weights_init=[len(group) / len(known) for group in groups],
        means_init=[group.mean(0) for group in groups],
        precisions_init=[
            np.linalg.inv(np.cov(group.T, bias=True) + ridge) for group in groups
        ],
    ).fit(known)
    homes = np.eye(CLASSES)[model.predict(known)]
    votes = homes.T @ np.eye(CLASSES)[labels]
    assert list(votes.argmax(1)) == list(range(CLASSES))
    trust = np.minimum(1, votes.max(1) / (model.predict_proba(known) * homes).sum(0))
    return np.asarray(
        model.predict_proba(asked) * trust * np.eye(CLASSES)[model.predict(asked)]
    )


def probabilities(
    known: Array, labels: Array, asked: Array
) -> Iterator[tuple[str, Array]]:
    models = {
        "lda": LinearDiscriminantAnalysis(solver="lsqr"),
        "naive_bayes": GaussianNB(),
        "naive_bayes_balanced": GaussianNB(priors=np.full(CLASSES, 1 / CLASSES)),
        "knn": neighbors.KNeighborsClassifier(),
        "random_forest": ensemble.RandomForestClassifier(1000, random_state=0),
        "extra_trees": ensemble.ExtraTreesClassifier(1000, random_state=0),
    } | {
        f"mlp_{name}": network(neural_network.MLPClassifier, name)
        for name in ACTIVATIONS
    }
    for name, model in models.items():
        yield name, model.fit(known, labels).predict_proba(asked)
    weights = len(labels) / CLASSES / np.bincount(labels)[labels]
    balanced = network(neural_network.MLPClassifier, "tanh").fit(
        known, labels, sample_weight=weights
    )
    yield "mlp_balanced", balanced.predict_proba(asked)
    for name, class_weight in ("svm", None), ("svm_balanced", "balanced"):
        machine = svm.SVC(C=10, class_weight=class_weight).fit(known, labels)
        yield name, np.eye(CLASSES)[machine.predict(asked)]
    shares = least_squares_svm(known, np.eye(CLASSES)[labels], asked).clip(0)
    yield "lssvm", shares / shares.sum(1, keepdims=True)
    yield "lda_shrunk", shrunk_discriminant(known, labels, asked)
    yield "gmm", mixture(known, labels, asked)


def estimates(
    known: Array, targets: Array, asked: Array
) -> Iterator[tuple[str, Array]]:
    models = {
        "ridge": Ridge(),
        "svr": svm.SVR(C=10),
        "knn": neighbors.KNeighborsRegressor(),
        "random_forest": ensemble.RandomForestRegressor(1000, random_state=0),
        "extra_trees": ensemble.ExtraTreesRegressor(1000, random_state=0),
        "mlp": network(neural_network.MLPRegressor, "tanh"),
    }
    mean, deviation = targets.mean(), targets.std()
    for name, model in models.items():
        yield (
            name,
            mean
            + deviation * model.fit(known, (targets - mean) / deviation).predict(asked),
        )
    yield "lssvm", least_squares_svm(known, targets, asked)


def mrmr(known: Array, answers: Array) -> Array:
    bins = [binned(column) for column in known.T]
    order: list[int] = []

    def score(feature: int) -> float:
        redundancy = sum(
            mutual_info_score(bins[feature], bins[other]) for other in order
        )
        return float(
            mutual_info_score(bins[feature], answers) - redundancy / max(len(order), 1)
        )

    while len(order) < FEATURES:
        order.append(max((i for i in range(FEATURES) if i not in order), key=score))
    return np.array(order)


def binned(values: Array) -> Array:
    return np.digitize(values, np.quantile(values, [0.2, 0.4, 0.6, 0.8]))


def show(name: str, numbers: Array) -> None:
    print(name, *(f"{number:.6g}" for number in np.round(numbers.ravel(), 5)))


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    values, labels, targets = make_rows()
    show("values", values)
    show("labels", labels)
    show("targets", targets)
    scaled = StandardScaler().fit(values[:TRAINING_ROWS]).transform(values)
    known, asked = scaled[:TRAINING_ROWS], scaled[TRAINING_ROWS:]
    labels, targets = labels[:TRAINING_ROWS], targets[:TRAINING_ROWS]
    for name, shares in probabilities(known, labels, asked):
        show(f"{name}.class", shares.argmax(1))
        show(f"{name}.confidence", shares.max(1))
    for name, numbers in estimates(known, targets, asked):
        show(f"{name}.estimate", numbers)
    show("mrmr.classes", mrmr(known, labels))
    show("mrmr.numbers", mrmr(known, binned(targets)))


if __name__ == "__main__":
    main()
