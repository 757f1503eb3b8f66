"""What the network takes and gives. plugins/networks/bubble_fields.cpp is the other side of it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

UNKNOWN = 65535  # a label that teaches nothing
# Keeps the noise of a blank frame from being amplified without limit.
CONTRAST_FLOOR = 0.03


def standardised(gray: Array) -> Array:
    """Grey levels from 0 to 255, with the light divided out."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(gray))
    spread = deviation + CONTRAST_FLOOR * (mean + 1)
    return (gray.astype(np.float32) - mean) / spread


def wall_distances(labels: Array) -> Array:
    """From the middle of each pixel to the nearest other label."""
    inside = np.ones(labels.shape, np.uint8)
    across, down = labels[:, 1:] == labels[:, :-1], labels[1:] == labels[:-1]
    inside[:, 1:] &= across
    inside[:, :-1] &= across
    inside[1:] &= down
    inside[:-1] &= down
    return np.minimum(cv2.distanceTransform(inside, cv2.DIST_L2, 5), 1e4) + 0.5


def fields_of(labels: Array) -> Array:
    """Five planes: froth, dome, the unit vector to the bubble's centre (x, y), and the pixel's weight in the loss.

    The dome is the distance from the bubble's wall, over the greatest in that bubble.
    """
    depth = wall_distances(labels)
    known = labels != UNKNOWN
    index = np.where(known, labels, 0).astype(np.intp)
    flat = index.ravel()
    areas = np.maximum(np.bincount(flat), 1)
    deepest = np.zeros(len(areas), np.float32)
    np.maximum.at(deepest, flat, depth.ravel())

    def to_centre(place: Array) -> Array:
        centres = np.bincount(flat, place.ravel()) / areas
        return centres.astype(np.float32)[index] - place

    rows, columns = np.indices(labels.shape, np.float32)
    x, y = to_centre(columns), to_centre(rows)
    froth = (index > 0).astype(np.float32)
    per_length = froth / np.sqrt(x * x + y * y + 1)
    dome = froth * depth / deepest[index]
    # A small bubble counts as one, however few its pixels.
    weights = (np.clip(areas, 100, 5000) / 600) ** -0.25
    weights[0] = 1
    weight = weights.astype(np.float32)[index] * known
    return np.stack([froth, dome, x * per_length, y * per_length, weight])
