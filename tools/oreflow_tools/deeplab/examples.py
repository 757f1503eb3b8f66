"""Pictures and their masks, read from two folders and varied for training."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from .network import ZONES

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff"}
MAX_BYTES = 8 << 30


def read_pair(picture_path: Path, mask_path: Path, size: tuple[int, int]) -> np.ndarray:
    """Red, green, blue and zone."""
    if not mask_path.is_file():
        raise ValueError(f"{picture_path} has no mask {mask_path}")
    with Image.open(picture_path) as picture, Image.open(mask_path) as mask:
        if picture.size != mask.size:
            raise ValueError(f"{mask_path} is not of the size of {picture_path}")
        zones = np.asarray(mask)
        if zones.ndim != 2 or zones.max() >= len(ZONES):
            raise ValueError(
                f"{mask_path} must have one channel, with 0 off the deck, 1 for water and 2 for belt"
            )
        small = Image.fromarray(zones.astype(np.uint8))
        return np.dstack(
            [
                picture.convert("RGB").resize(size, Image.Resampling.BILINEAR),
                small.resize(size, Image.Resampling.NEAREST),
            ]
        )


def read_examples(images: Path, masks: Path, size: tuple[int, int]) -> Tensor:
    """Examples x 4 x height x width, in the order of their names."""
    paths = sorted(p for p in images.rglob("*") if p.suffix.lower() in SUFFIXES)
    if len(paths) < 2:
        raise ValueError(f"{images} must hold at least two pictures")
    if len(paths) * size[0] * size[1] * 4 > MAX_BYTES:
        raise ValueError(f"the pictures of {images} would take more than 8 GiB")
    examples = np.empty((len(paths), size[1], size[0], 4), np.uint8)
    for i, path in enumerate(paths):
        mask = masks / path.relative_to(images).with_suffix(".png")
        examples[i] = read_pair(path, mask, size)
    return torch.from_numpy(examples).permute(0, 3, 1, 2)


def split(examples: Tensor) -> tuple[Tensor, Tensor]:
    """The pictures from 0 to 1, and a plane for each zone."""
    zones = torch.arange(len(ZONES), dtype=torch.uint8).view(1, -1, 1, 1)
    return examples[:, :3] / 255, (examples[:, 3:] == zones).float()


def within(limit: float, *shape: int) -> Tensor:
    return (torch.rand(shape) * 2 - 1) * limit


def varied(examples: Tensor) -> tuple[Tensor, Tensor]:
    """As `split`, under another light and, half of the time, from another place."""
    pictures, zones = split(examples)
    count = len(pictures)
    gain = (within(0.5, count, 1, 1, 1) + within(0.1, count, 3, 1, 1) - 0.1).exp()
    pictures = (pictures * gain).clamp(0, 1)
    if torch.rand(()) < 0.5:
        return pictures, zones
    moves = torch.eye(2, 3) + within(0.08, count, 2, 3)
    moves[:, :, :2] *= (within(0.25, count, 1, 1) - 0.1).exp()
    moves[::2, 0] *= -1
    grid = functional.affine_grid(moves, list(pictures.shape), align_corners=False)
    moved = functional.grid_sample(
        torch.cat([pictures, zones[:, 1:]], 1), grid, align_corners=False
    )
    on_deck = moved[:, 3:]
    return moved[:, :3], torch.cat([1 - on_deck.sum(1, keepdim=True), on_deck], 1)
