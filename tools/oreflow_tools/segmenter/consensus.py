"""Labels for unlabelled froth: the bubbles on which several views of a frame agree."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from .fields import UNKNOWN, Array

# Scale and quarter turns. Small bubbles show best when enlarged, and large ones when reduced.
VIEWS = ((1, 0), (1, 2), (1.4, 1), (1.4, 3), (0.7, 1), (0.7, 3))
SAME_BUBBLE_IOU = 0.7
LEAST_OTHER_VIEWS = 2


def best_overlaps(labels: Array, other: Array) -> Array:
    """For each label, its highest IoU with a bubble of `other`."""
    areas, other_areas = np.bincount(labels.ravel()), np.bincount(other.ravel())
    both = (labels > 0) & (other > 0)
    pairs, shared = np.unique(
        labels[both].astype(np.int64) << 16 | other[both], return_counts=True
    )
    own = pairs >> 16
    best = np.zeros(len(areas))
    np.maximum.at(
        best, own, shared / (areas[own] + other_areas[pairs & 0xFFFF] - shared)
    )
    return best


def agreed(views: Sequence[Array]) -> Array:
    """The best supported bubbles claim their pixels first. What is left in doubt is UNKNOWN."""
    candidates = []
    for view, labels in enumerate(views):
        overlaps = np.array(
            [best_overlaps(labels, other) for other in views if other is not labels]
        )
        for label in np.flatnonzero(
            (overlaps >= SAME_BUBBLE_IOU).sum(0) >= LEAST_OTHER_VIEWS
        ):
            candidates.append((-overlaps[:, label].sum(), view, label))
    places = [
        np.split(
            np.argsort(labels.ravel(), kind="stable"),
            np.cumsum(np.bincount(labels.ravel())),
        )
        for labels in views
    ]
    result = np.full(views[0].size, UNKNOWN, np.uint16)
    count = 0
    for _, view, label in sorted(candidates):
        pixels = places[view][label]
        free = pixels[result[pixels] == UNKNOWN]
        if len(free) >= 0.8 * len(pixels) and count + 1 < UNKNOWN:
            count += 1
            result[free] = count
    empty_views = sum((labels.ravel() == 0).astype(np.uint8) for labels in views)
    result[(result == UNKNOWN) & (empty_views >= len(views) / 2)] = 0
    return result.reshape(views[0].shape)


def label_by_consensus(
    gray: Array, segment: Callable[[Sequence[Array]], list[Array]]
) -> Array:
    def view(scale: float, turns: int) -> Array:
        method = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
        return np.rot90(
            cv2.resize(gray, None, fx=scale, fy=scale, interpolation=method), turns
        ).copy()

    found = segment([view(*how) for how in VIEWS])
    return agreed(
        [
            cv2.resize(
                np.rot90(labels, -turns).copy(),
                gray.shape[::-1],
                interpolation=cv2.INTER_NEAREST_EXACT,
            )
            for labels, (_, turns) in zip(found, VIEWS, strict=True)
        ]
    )
