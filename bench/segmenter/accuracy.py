"""Usage: accuracy.py gather DATA FRAMES   writes the frames whose truth is known
accuracy.py score DATA LABELS    prints AP, and the percentage of real bubbles that are recovered
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def read_boxes(data: Path) -> dict[str, list[list[int]]]:
    boxes = defaultdict(list)
    for row in csv.DictReader((data / "bubbles.csv").read_text().splitlines()):
        box = [int(row[side]) for side in ("left", "top", "right", "bottom")]
        boxes[row["frame"]].append(box)
    return boxes


def read_frame(data: Path, name: str) -> Array:
    file, _, index = name.partition("#")
    if not index:
        return cv2.imread(str(data / file))
    video = cv2.VideoCapture(str(data / file))
    for _ in range(int(index)):
        video.grab()
    return video.read()[1]


def read_labels(path: Path) -> Array:
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED).astype(np.int64)


def overlaps(labels: Array, truth: Array) -> Array:
    """The IoU of each pair of bubbles that meet."""
    both = (labels > 0) & (truth > 0)
    pairs, shared = np.unique([labels[both], truth[both]], axis=1, return_counts=True)
    areas = np.bincount(labels.ravel())[pairs[0]] + np.bincount(truth.ravel())[pairs[1]]
    return shared / (areas - shared)


def average_precision(labels: Array, truth: Array) -> float:
    ious = overlaps(labels, truth)
    ious = ious[ious > 0.5]  # such matches are one to one
    bubbles = np.count_nonzero(np.unique(labels)) + np.count_nonzero(np.unique(truth))
    matches = np.array([np.sum(ious >= least / 100) for least in range(50, 100, 5)])
    return float(np.mean(matches / (bubbles - matches)))


def is_recovered(labels: Array, box: list[int]) -> bool:
    left, top, right, bottom = box
    y, x = np.ogrid[: labels.shape[0], : labels.shape[1]]
    across = (x + 0.5 - left) / (right - left) - 0.5
    down = (y + 0.5 - top) / (bottom - top) - 0.5
    ellipse = (across**2 + down**2 <= 0.25).astype(np.int64)
    return bool(np.any(overlaps(labels, ellipse) >= 0.6))


def gather(data: Path, folder: Path) -> None:
    folder.mkdir()
    for path in (data / "masks/frames").iterdir():
        (folder / path.name).symlink_to(path)
    for index, name in enumerate(read_boxes(data)):
        cv2.imwrite(str(folder / f"real-{index}.png"), read_frame(data, name))


def score(data: Path, folder: Path) -> None:
    precisions = [
        average_precision(read_labels(folder / path.name), truth)
        for path in (data / "masks/truth").iterdir()
        if (truth := read_labels(path)).any()
    ]
    recovered = []
    for index, boxes in enumerate(read_boxes(data).values()):
        labels = read_labels(folder / f"real-{index}.png")
        recovered += [is_recovered(labels, box) for box in boxes]
    print(np.mean(precisions), 100 * np.mean(recovered))


{"gather": gather, "score": score}[sys.argv[1]](*map(Path, sys.argv[2:]))
