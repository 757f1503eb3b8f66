"""Writes a synthetic table of ten features. Usage: make_table.py FILE ROWS TARGET SEED

The target `state` has four classes and `ash` is a number. Neither is linear in the features.
"""

import sys

import numpy as np

FEATURES = 10
STATES = np.array(["normal", "overdose", "underdose", "watery"])


def main(path: str, rows: str, target: str, seed: str) -> None:
    random = np.random.default_rng(int(seed))
    x = random.normal(size=(int(rows), FEATURES))
    noise = 0.3 * random.normal(size=(2, len(x)))
    first = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 2 + x[:, 3] / 2 + noise[0]
    second = x[:, 4] + x[:, 5] ** 2 / 2 - 0.5 + noise[1]
    if target == "state":
        answers = STATES[2 * (first > 0) + (second > 0)].tolist()
    else:
        answers = (10 + first + second / 2).round(3).tolist()
    line = "%.4f," * FEATURES + "%s\n"
    with open(path, "w") as file:
        file.write("".join(f"f{i}," for i in range(FEATURES)) + target + "\n")
        file.writelines(
            line % (*row, answer)
            for row, answer in zip((50 + 10 * x).tolist(), answers, strict=True)
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
