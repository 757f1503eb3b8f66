"""Which frames to train on."""

import math
from collections.abc import Sequence

import numpy as np

from .fields import UNKNOWN, Array
from .frames import Labelled


def merits_of(labels: Array, sides: Sequence[int]) -> Array:
    """For crops of each side: small ones suit fine froth, and large ones coarse."""
    areas = 4 * np.bincount(labels[::2, ::2].ravel())
    bubbles = areas[1:UNKNOWN]
    mean_log = (bubbles * np.log(bubbles + 1)).sum() / max(1, bubbles.sum())
    misfit = np.log(math.exp(mean_log / 2) / (np.array(sides) / 26) ** 2)
    # Gaps between bubbles are rare, and easily taken for bubbles.
    rarity = 2.5 if 0.04 < areas[0] / areas.sum() < 0.4 else 1
    return np.asarray(rarity * (0.1 + np.exp(-np.square(misfit))))


def chances_of(
    sets: Sequence[Sequence[Labelled]], sides: Sequence[int]
) -> dict[int, Array]:
    """Of each frame being drawn, by the crop's side. Sets that have frames are equally likely."""
    merits = [
        np.array([merits_of(labels, sides) for _, labels in frames])
        for frames in sets
        if frames
    ]
    chances = np.concatenate([one / one.sum(0) for one in merits]) / len(merits)
    return dict(zip(sides, chances.T, strict=True))
