"""Sparrow search for an SVR's C and gamma, here and in oreflow. Usage: compare.py OREFLOW [SEEDS]

Both take the same steps from the same random draws, on the same folds of 100 synthetic training
rows, and are scored on 60 more. Neither tries a setting twice. This side standardises each fold
once and calls the SVR directly, without scikit-learn's pipelines or checks of its input. Times are
processor time: oreflow's of the whole command on one thread, and Python's of the search alone.
"""

from __future__ import annotations

import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.svm import SVR

Array = NDArray[np.float64]

ITERATIONS, BIRDS, FOLDS = 100, 20, 3
SAFETY, PRODUCERS, SCOUTS = 0.6, 14, 4
REACH = 2.0
RANGES = [(0.01, 100.0), (0.001, 10.0)]
GRAPH = """oreflow: 1
params: {input: rows.csv, seed: 0}
nodes:
  rows:  {type: source.table, uri: $input}
  model: {type: regress.svr, in: rows}
learn:
  target: y
  hold_out: "5:3"
  tune:
    seed: $seed
    ranges: {model.c: {log: [0.01, 100]}, model.gamma: {log: [0.001, 10]}}
"""


def make_rows(seed: int) -> Array:
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (160, 5))
    y = 70 - 6 * x[:, 0] ** 2 + 3 * np.sin(2 * x[:, 1]) + x[:, 2] * (1 + x[:, 3])
    return np.column_stack([x, y + random.normal(0, 0.6, len(x))]).round(5)


class Fold:
    """Training leaves out the one row on either side of the test rows, as oreflow's does."""

    def __init__(self, rows: Array, first: int, end: int) -> None:
        training = np.vstack([rows[: max(first - 1, 0)], rows[end + 1 :]])
        mean, deviation = training.mean(axis=0), training.std(axis=0)
        training, test = (
            (training - mean) / deviation,
            (rows[first:end] - mean) / deviation,
        )
        self.x, self.y = training[:, :-1].copy(), training[:, -1].copy()
        self.test_x, self.test_y = test[:, :-1].copy(), test[:, -1].copy()
        self.unit = float(deviation[-1])

    def errors(self, c: float, gamma: float) -> Array:
        said = (
            SVR(C=c, gamma=gamma, epsilon=0.1).fit(self.x, self.y).predict(self.test_x)
        )
        return np.asarray((said - self.test_y) * self.unit)


def rmse(folds: list[Fold], setting: tuple[float, ...]) -> float:
    return float(
        np.sqrt(np.mean(np.concatenate([fold.errors(*setting) for fold in folds]) ** 2))
    )


def setting_at(position: Array) -> tuple[float, ...]:
    return tuple(
        float(f"{low * (high / low) ** ((x / REACH + 1) / 2):.6g}")
        for x, (low, high) in zip(position, RANGES, strict=True)
    )


class Flock:
    def __init__(self, cost: Callable[[Array], float], seed: int) -> None:
        self.cost = cost
        self.uniform: Callable[[], float] = np.random.RandomState(seed).random_sample
        self.best: Array = np.zeros(2)
        self.least = math.inf
        self.birds: list[tuple[float, Array]] = [(math.inf, np.zeros(2))] * BIRDS
        self.move({i: REACH * (2 * self.pair(self.uniform) - 1) for i in range(BIRDS)})

    def normal(self) -> float:
        radius = math.sqrt(-2 * math.log(1 - self.uniform()))
        return radius * math.cos(2 * math.pi * self.uniform())

    @staticmethod
    def pair(draw: Callable[[], float]) -> Array:
        return np.array([draw(), draw()])

    def move(self, steps: dict[int, Array]) -> None:
        for rank, step in steps.items():
            position = np.clip(step, -REACH, REACH)
            cost = self.cost(position)
            if cost < self.birds[rank][0]:
                self.birds[rank] = (cost, position)
            if cost < self.least:
                self.best, self.least = position, cost

    def produce(self, rank: int, safe: bool) -> Array:
        position = self.birds[rank][1]
        if safe:
            return position * math.exp(
                -(rank + 1) / ((1 - self.uniform()) * ITERATIONS)
            )
        return position + self.normal()

    def join(self, rank: int, worst: Array) -> Array:
        position = self.birds[rank][1]
        if rank >= (PRODUCERS + BIRDS + 1) // 2:
            return np.asarray(
                self.normal() * np.exp((worst - position) / (rank + 1) ** 2)
            )
        signs = np.where(self.pair(self.uniform) < 0.5, -1, 1)
        return self.best + float(np.mean(np.abs(position - self.best) * signs))

    def flee(self, rank: int, worst_cost: float, worst: Array) -> Array:
        cost, position = self.birds[rank]
        if cost > self.least:
            return np.asarray(
                self.best + self.pair(self.normal) * np.abs(position - self.best)
            )
        k = 2 * self.uniform() - 1
        return np.asarray(
            position - k * np.abs(position - worst) / (worst_cost - cost + 1e-50)
        )

    def fly(self) -> None:
        self.birds.sort(key=lambda bird: bird[0])
        worst_cost, worst = self.birds[-1]
        safe = self.uniform() < SAFETY
        self.move({rank: self.produce(rank, safe) for rank in range(PRODUCERS)})
        self.move({rank: self.join(rank, worst) for rank in range(PRODUCERS, BIRDS)})
        ranks = list(range(BIRDS))
        for i in range(SCOUTS):
            other = i + int(self.uniform() * (BIRDS - i))
            ranks[i], ranks[other] = ranks[other], ranks[i]
        self.move({rank: self.flee(rank, worst_cost, worst) for rank in ranks[:SCOUTS]})


def in_python(rows: Array, seed: int) -> list[float]:
    started = time.process_time()
    folds = [Fold(rows[:99], 33 * i, 33 * (i + 1)) for i in range(FOLDS)]
    known: dict[tuple[float, ...], float] = {}

    def cost(position: Array) -> float:
        setting = setting_at(position)
        if setting not in known:
            known[setting] = rmse(folds, setting)
        return known[setting]

    flock = Flock(cost, seed)
    for _ in range(ITERATIONS):
        flock.fly()
    error = rmse([Fold(rows, 100, 160)], setting_at(flock.best))
    return [time.process_time() - started, len(known), flock.least, error]


def in_oreflow(program: str, rows: Array, seed: int) -> list[float]:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "search.yaml").write_text(GRAPH)
        header = "a,b,c,d,e,y"
        np.savetxt(
            Path(folder, "rows.csv"), rows, "%.5f", ",", header=header, comments=""
        )
        command = [
            program,
            "eval",
            "search.yaml",
            "--json",
            "--threads=1",
            f"--set=seed={seed}",
        ]
        before = spent()
        output = subprocess.run(
            command, cwd=folder, capture_output=True, check=True
        ).stdout
        cpu_s = spent() - before
    search = json.loads(output)["searches"]["sparrow"]
    return [cpu_s, search["evaluations"], search["curve"][-1], search["rmse"]]


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    seeds = range(int(sys.argv[2]) if len(sys.argv) > 2 else 4)
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    ours = np.mean(
        [in_oreflow(program, make_rows(seed), seed) for seed in seeds], axis=0
    )
    peers = np.mean([in_python(make_rows(seed), seed) for seed in seeds], axis=0)
    print(f"  mean of {len(seeds)} seeds   CPU s  settings  inner RMSE  test RMSE")
    for name, row in (("oreflow", ours), ("scikit-learn", peers)):
        print(f"  {name:16} {row[0]:6.2f} {row[1]:9.0f} {row[2]:11.4f} {row[3]:10.4f}")
    print(f"  oreflow is {peers[0] / ours[0]:.1f} times as fast (target: 5)")


if __name__ == "__main__":
    main()
