"""Reads pictures, label images and footage."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from .fields import UNKNOWN, Array

Labelled = tuple[Array, Array]  # 8-bit grey and 16-bit labels

SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff")
SHORTEST_SIDE = 32
LONGEST_SIDE = 16384
MAX_PIXELS = 2_000_000_000  # of a set, which is kept in memory at 3 bytes each


def pictures_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not path.name.startswith(".")
        and path.is_file()
    )
    if not paths:
        raise ValueError(f"{folder} holds no pictures")
    return paths


def sized(picture: Array, source: Path) -> Array:
    if min(picture.shape) < SHORTEST_SIDE or max(picture.shape) > LONGEST_SIDE:
        raise ValueError(
            f"{source} must have sides of {SHORTEST_SIDE} to {LONGEST_SIDE} pixels"
        )
    return picture


def read_gray(path: Path) -> Array:
    gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if gray is None:
        raise ValueError(f"{path} cannot be read as a picture")
    return sized(gray, path)


def read_labels(path: Path) -> Array:
    try:
        with Image.open(path) as image:
            labels, lossy = np.asarray(image), image.format == "JPEG"
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path} cannot be read as a picture: {error}") from error
    if (
        lossy
        or labels.ndim != 2
        or labels.dtype.kind == "f"
        or labels.min() < 0
        or labels.max() > UNKNOWN
    ):
        raise ValueError(
            f"{path} is no label image: expected a PNG or TIFF with one channel of whole numbers up to {UNKNOWN}"
        )
    return labels.astype(np.uint16)


def numbered(labels: Array) -> Array:
    """In a mask of one value, each piece is a bubble."""
    froth = (labels != 0) & (labels != UNKNOWN)
    if not froth.any() or labels[froth].min() != labels[froth].max():
        return labels
    pieces = cv2.connectedComponents(froth.astype(np.uint8), connectivity=4)[1]
    return np.where(froth, np.minimum(pieces, UNKNOWN), labels).astype(np.uint16)


def read_labelled(images: Path, labels: Path) -> list[Labelled]:
    """Pairs the files of two folders by their paths, less the suffix."""
    by_name: dict[Path, Path] = {}
    for path in pictures_in(labels):
        other = by_name.setdefault(path.relative_to(labels).with_suffix(""), path)
        if other != path:
            raise ValueError(f"{other} and {path} label the same picture")
    frames = []
    pixels = 0
    for path in pictures_in(images):
        name = path.relative_to(images).with_suffix("")
        if name not in by_name:
            raise ValueError(f"{path} has no label image: expected {labels / name}.png")
        gray, truth = read_gray(path), read_labels(by_name[name])
        if gray.shape != truth.shape:
            raise ValueError(f"{path} and {by_name[name]} differ in size")
        pixels += gray.size
        if pixels > MAX_PIXELS:
            raise ValueError(f"{images} holds more than {MAX_PIXELS:,} pixels")
        frames.append((gray, numbered(truth)))
    if not any(((truth != 0) & (truth != UNKNOWN)).any() for _, truth in frames):
        raise ValueError(f"the label images in {labels} hold no bubble")
    return frames


def spread(total: int, most: int) -> list[int]:
    count = min(total, most)
    return [i * total // count for i in range(count)]


def read_footage(source: Path, most: int) -> list[Array]:
    """Frames spread evenly over a folder or a video file."""
    if source.is_dir():
        paths = pictures_in(source)
        return [read_gray(paths[i]) for i in spread(len(paths), most)]
    if not source.is_file():
        raise ValueError(f"there is no {source}")
    video = cv2.VideoCapture(str(source.resolve()))
    wanted = spread(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), most)
    frames = []
    for index in range(max(wanted, default=-1) + 1):
        if not video.grab():
            break
        if index in wanted:
            frames.append(
                sized(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2GRAY), source)
            )
    if not frames:
        raise ValueError(f"{source} cannot be read as a video")
    return frames
