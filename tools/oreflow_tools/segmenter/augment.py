"""Random crops of a labelled frame, as other cameras and sites might have shown it."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from .fields import UNKNOWN, Array, wall_distances


def log_uniform(random: Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def clouds(random: Generator, side: int, cell_px: float) -> Array:
    """Smooth noise with a deviation near 1."""
    cells = math.ceil(side / cell_px) + 1
    coarse = random.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def warped(
    random: Generator, gray: Array, labels: Array, side: int
) -> tuple[Array, Array]:
    """Scaled, turned, foreshortened and bent."""
    shortest = min(gray.shape)
    step = min(log_uniform(random, 0.55, 1.7), max(1, 0.8 * shortest / side))
    stretch = math.exp(random.normal(0, 0.13))
    angle = random.uniform(0, 2 * math.pi)
    y, x = np.indices((side, side), np.float32) - side / 2
    cell_px = log_uniform(random, 25, 120)
    bend_px = cell_px * random.uniform(0, 0.09)
    x, y = (
        step * (axis + bend_px * clouds(random, side, cell_px))
        for axis in (x * stretch, y / stretch)
    )
    reach = 0.62 * step * side
    centre_y, centre_x = (
        random.uniform(min(reach, size / 2), max(size - reach, size / 2))
        for size in gray.shape
    )
    from_x = centre_x + math.cos(angle) * x - math.sin(angle) * y
    from_y = centre_y + math.sin(angle) * x + math.cos(angle) * y
    return (
        cv2.remap(
            gray, from_x, from_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
        ),
        cv2.remap(labels, from_x, from_y, cv2.INTER_NEAREST, borderValue=(UNKNOWN,)),
    )


def cropped(
    random: Generator, gray: Array, labels: Array, side: int
) -> tuple[Array, Array]:
    # Resampling moves walls by up to half a pixel, so many crops go without.
    if min(gray.shape) < side or random.random() < 0.5:
        gray, labels = warped(random, gray, labels, side)
    top, left = (random.integers(size - side + 1) for size in gray.shape)
    gray, labels = (
        plane[top : top + side, left : left + side] for plane in (gray, labels)
    )
    if random.random() < 0.5:
        gray, labels = gray.T, labels.T
    turns = int(random.integers(4))
    return np.rot90(gray, turns).copy(), np.rot90(labels, turns).copy()


# Each of these takes and gives a square picture in which white is 1.


def mottle(random: Generator, picture: Array) -> Array:
    texture = clouds(random, len(picture), log_uniform(random, 2, 24))
    patches = np.clip(clouds(random, len(picture), 70) + 0.5, 0, 1.5)
    return picture * (1 + random.uniform(0.01, 0.1) * texture * patches)


def sparkle(random: Generator, picture: Array) -> Array:
    """Glints of grains and droplets, in clusters."""
    side = len(picture)
    density = log_uniform(random, 2e-4, 3e-3) * np.exp(clouds(random, side, 30))
    points = (random.random(picture.shape, np.float32) < density) * random.random(
        picture.shape, np.float32
    )
    sigma = random.uniform(0.7, 1.8)
    glints = cv2.GaussianBlur(points, (0, 0), sigma)
    return picture + glints * (random.uniform(0.5, 3) * sigma**2)


def light_unevenly(random: Generator, picture: Array) -> Array:
    shade = clouds(random, len(picture), log_uniform(random, 60, 300))
    return picture * np.exp(random.uniform(0.05, 0.35) * shade)


def dim_partly(random: Generator, picture: Array) -> Array:
    """Where the lamps do not reach, which is mostly out of focus too."""
    share = np.clip(clouds(random, len(picture), log_uniform(random, 100, 300)), 0, 1)
    dim = defocus(random, picture) * log_uniform(random, 0.12, 0.6)
    return picture + share * (dim + random.uniform(0, 0.2) - picture)


def veil(random: Generator, picture: Array) -> Array:
    """Steam, a dirty window or glare, which may burn the picture out."""
    mist = np.maximum(
        clouds(random, len(picture), log_uniform(random, 70, 300)) + 0.7, 0
    )
    return picture + random.uniform(0.05, 0.4) * mist


def bend_tones(random: Generator, picture: Array) -> Array:
    return cv2.pow(np.maximum(picture, 1e-3), log_uniform(random, 0.55, 1.6))


def defocus(random: Generator, picture: Array) -> Array:
    return cv2.GaussianBlur(picture, (0, 0), log_uniform(random, 0.6, 3))


def smear(random: Generator, picture: Array) -> Array:
    half = round(log_uniform(random, 3, 12))
    kernel = np.zeros((2 * half + 1, 2 * half + 1), np.float32)
    x, y = (int(reach) for reach in random.integers(-half, half + 1, 2))
    cv2.line(kernel, (half - x, half - y), (half + x, half + y), (1,))
    return cv2.filter2D(picture, -1, kernel / kernel.sum())


def sharpen(random: Generator, picture: Array) -> Array:
    soft = cv2.GaussianBlur(picture, (0, 0), random.uniform(1, 2.5))
    return picture + random.uniform(0.3, 1.3) * (picture - soft)


def flatten(random: Generator, picture: Array) -> Array:
    contrast = random.uniform(0.25, 0.8)
    return picture * contrast + (1 - contrast) * random.uniform(0, 0.7)


def add_noise(random: Generator, picture: Array) -> Array:
    return picture + log_uniform(random, 0.004, 0.045) * random.standard_normal(
        picture.shape, np.float32
    )


FAULTS: list[tuple[float, Callable[[Generator, Array], Array]]] = [
    (0.3, mottle),
    (0.25, sparkle),
    (0.35, light_unevenly),
    (0.08, dim_partly),
    (0.5, bend_tones),
    (0.25, defocus),
    (0.07, smear),
    (0.12, sharpen),
    (0.15, flatten),
    (0.14, veil),
    (0.45, add_noise),
]


def compressed(random: Generator, gray: Array) -> Array:
    side = len(gray)
    stored = side if random.random() < 0.7 else round(side / random.uniform(1.2, 2.5))
    small = cv2.resize(gray, (stored, stored), interpolation=cv2.INTER_AREA)
    quality = round(log_uniform(random, 7, 80))
    decoded = cv2.imdecode(
        cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0
    )
    assert decoded is not None
    blocky = random.random() < 0.3
    return cv2.resize(
        decoded,
        (side, side),
        interpolation=cv2.INTER_NEAREST_EXACT if blocky else cv2.INTER_LINEAR,
    )


def cover(random: Generator, side: int) -> Array:
    """Where a hood, a launder or the edge of a region hides the froth."""
    y, x = np.indices((side, side), np.float32) / side - random.uniform(
        0.2, 0.8, (2, 1, 1)
    )
    angle = random.uniform(0, 2 * math.pi)
    edge = (
        x * math.cos(angle)
        + y * math.sin(angle)
        + random.uniform(-0.3, 1) * (x * x + y * y)
    )
    return np.asarray(edge > 0.1)


def bare_surface(random: Generator, side: int) -> Array:
    stains = sum(
        log_uniform(random, 0.002, strongest)
        * clouds(random, side, cell_px * random.uniform(0.6, 1.6))
        for cell_px, strongest in ((200, 0.25), (40, 0.05), (6, 0.025))
    )
    return math.exp(min(0.7, random.normal(-0.35, 0.7))) * np.exp(np.asarray(stains))


def overlaid(picture: Array, where: Array, surface: Array, blur_px: float) -> Array:
    share = cv2.GaussianBlur(where.astype(np.float32), (0, 0), blur_px)
    return picture + share * (surface - picture)


def burst(random: Generator, picture: Array, labels: Array) -> tuple[Array, Array]:
    """Some small bubbles give way to pulp, or any walled patch would pass for a bubble."""
    areas = np.bincount(np.where(labels == UNKNOWN, 0, labels).ravel())
    chance = random.uniform(0, 0.25) * np.exp(clouds(random, len(labels), 40))
    places = np.zeros(UNKNOWN + 1, np.float32)
    places[labels] = chance
    gone = np.zeros(UNKNOWN + 1, bool)
    gone[1 : len(areas)] = (
        (random.random(len(areas)) < places[: len(areas)]) & (areas < labels.size / 25)
    )[1:]
    pulp = picture[labels == 0]
    level = (
        np.quantile(pulp, 0.4)
        if len(pulp) > 0.03 * labels.size
        else picture.mean() * random.uniform(0.2, 0.6)
    )
    surface = level * (1 + random.uniform(0, 0.05) * clouds(random, len(labels), 6))
    holes = gone[labels]
    return (
        overlaid(picture, holes, surface, random.uniform(0.4, 0.9)),
        np.where(holes, 0, labels),
    )


def line_walls(random: Generator, picture: Array, labels: Array) -> Array:
    """The liquid in a wall is darker or brighter than what lies on either side."""
    line = np.exp(-wall_distances(labels) / log_uniform(random, 0.6, 2.5))
    line = cv2.GaussianBlur(line, (0, 0), random.uniform(0.3, 0.9))
    return picture * np.exp(random.uniform(-1.2, 0.5) * line)


def example(
    random: Generator, gray: Array, labels: Array, side: int
) -> tuple[Array, Array]:
    """A square of 8-bit grey, and its labels."""
    gray, labels = cropped(random, gray, labels, side)
    picture = gray.astype(np.float32) / 255
    if random.random() < 0.25:
        picture, labels = burst(random, picture, labels)
    if random.random() < 0.25:
        picture = line_walls(random, picture, labels)
    kind = random.random()
    if kind < 0.1:
        hidden = cover(random, side) | (kind < 0.025)
        surface = bare_surface(random, side) * picture.mean()
        picture = overlaid(picture, hidden, surface, random.uniform(0.4, 2.5))
        labels[hidden] = 0
    for chance, fault in FAULTS:
        if random.random() < chance:
            picture = fault(random, picture)
    gray = np.clip(picture * 255 + 0.5, 0, 255).astype(np.uint8)
    if random.random() < 0.25:
        gray = compressed(random, gray)
    if kind > 0.97:
        outside = cover(random, side)
        gray[outside] = gray[~outside].mean()
        labels[outside] = 0
    return gray, labels
