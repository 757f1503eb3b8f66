"""oreflow-tools train-deeplab"""

import argparse
import sys
from pathlib import Path

from ..output import claim, write
from .export import picture_size

HELD_OUT = 0.1


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    train = commands.add_parser(
        "train-deeplab",
        help="train DeepLab V3+ to find a shaking table's ore belt and clear water",
    )
    train.set_defaults(run=run)
    add = train.add_argument
    add("images", type=Path, help="folder of pictures")
    add(
        "masks",
        type=Path,
        help="folder with a PNG of the same name for each: 0 off the deck, 1 water, 2 belt",
    )
    add("--output", type=Path, required=True, metavar="FILE.onnx")
    add(
        "--size",
        type=picture_size,
        default=(320, 240),
        metavar="WxH",
        help="at which the network sees a frame (default 320x240)",
    )
    add(
        "--channels",
        type=int,
        default=16,
        choices=(8, 16, 32, 64),
        help="of the first layer (default %(default)s)",
    )
    add("--steps", type=int, default=4000, help="of training (default %(default)s)")
    add("--seed", type=int, default=1)
    add("--force", action="store_true", help="replace the output file")


def run(arguments: argparse.Namespace) -> None:
    if arguments.steps < 20:
        raise ValueError("--steps must be at least 20")
    claim(arguments.output, arguments.force)

    import torch

    from ..deeplab import training
    from ..deeplab.examples import read_examples
    from ..deeplab.network import DeepLab

    torch.manual_seed(arguments.seed)
    torch.set_flush_denormal(True)
    examples = read_examples(arguments.images, arguments.masks, arguments.size)
    # The last by name, and not a random share: neighbouring frames are near copies.
    held_out = max(1, round(HELD_OUT * len(examples)))
    network = DeepLab(arguments.channels)
    training.fit(network, examples[:-held_out], arguments.steps)
    overlaps = training.overlaps(network, examples[-held_out:])
    scores = ", ".join(f"{zone} {overlap:.4f}" for zone, overlap in overlaps.items())
    print(f"IoU on the last {held_out} pictures, held out: {scores}", file=sys.stderr)

    model = training.to_onnx(network, arguments.size)
    write(arguments.output, model.SerializeToString())
    print(f"wrote {arguments.output}", file=sys.stderr)
