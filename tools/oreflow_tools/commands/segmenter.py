"""oreflow-tools train-segmenter and adapt-segmenter"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..output import claim, write

if TYPE_CHECKING:
    from ..segmenter.frames import Labelled
    from ..segmenter.network import BubbleNet

FRESH_RATE = 0.01
TUNING_RATE = 0.003
# Simulated frames among a user's own keep the network from forgetting other froth.
REMINDER_FRAMES = 300


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(
                f"expected a whole number from {least} to {most}"
            )
        return int(text)

    return parse


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    train = commands.add_parser(
        "train-segmenter", help="train a network for segment.neural on label images"
    )
    train.set_defaults(run=run_train)
    add = train.add_argument
    add("--images", type=Path, metavar="FOLDER", help="pictures of froth")
    add("--labels", type=Path, metavar="FOLDER", help="label images of the same names")

    adapt = commands.add_parser(
        "adapt-segmenter", help="adapt segment.neural to unlabelled footage"
    )
    adapt.set_defaults(run=run_adapt)
    add = adapt.add_argument
    add(
        "--input",
        type=Path,
        required=True,
        metavar="PATH",
        help="a folder of pictures, or a video file",
    )
    add(
        "--frames",
        type=whole_number(1, 500),
        default=40,
        help="use at most this many (default %(default)s)",
    )

    for command in (train, adapt):
        add = command.add_argument
        add("--output", type=Path, required=True, metavar="FILE.onnx")
        add(
            "--start",
            default="shipped",
            metavar="FILE.onnx",
            help="the weights to start from: a file, `shipped` (the default) or `random`",
        )
        add(
            "--simulated",
            type=whole_number(0, 7000),
            default=REMINDER_FRAMES,
            metavar="FRAMES",
            help="make half of the examples from this many simulated frames (default %(default)s)",
        )
        add(
            "--steps",
            type=whole_number(1, 10**7),
            default=1000,
            help="(default %(default)s)",
        )
        add("--seed", type=whole_number(0, 10**9), default=0)
        add(
            "--oreflow",
            default="oreflow",
            metavar="PROGRAM",
            help="where it is not on the PATH",
        )
        add("--force", action="store_true", help="replace the output file")


def start_file(arguments: argparse.Namespace) -> Path | None:
    from ..segmenter.program import Program

    if arguments.start == "random":
        return None
    return (
        Program(arguments.oreflow).shipped_model()
        if arguments.start == "shipped"
        else Path(arguments.start)
    )


def first_network(start: Path | None, seed: int) -> "BubbleNet":
    import torch

    from ..segmenter.model_file import read_network
    from ..segmenter.network import BubbleNet

    torch.manual_seed(seed)
    return read_network(start) if start else BubbleNet()


def fit(
    network: "BubbleNet", own: "list[Labelled]", arguments: argparse.Namespace
) -> None:
    from ..segmenter.eight_bits import quantised
    from ..segmenter.model_file import to_onnx
    from ..segmenter.program import Program
    from ..segmenter.training import train

    simulated = (
        Program(arguments.oreflow).simulate(arguments.simulated, arguments.seed)
        if arguments.simulated
        else []
    )
    # An interrupted run leaves this, from which --start goes on.
    unfinished: Path = arguments.output.with_name(f"{arguments.output.name}.unfinished")
    train(
        network,
        [own, simulated],
        arguments.steps,
        FRESH_RATE if arguments.start == "random" else TUNING_RATE,
        arguments.seed,
        save=lambda: write(unfinished, to_onnx(network).SerializeToString()),
    )
    calibration = own[:: max(1, len(own) // 20)] + simulated[:10]
    write(
        arguments.output, quantised(to_onnx(network), calibration).SerializeToString()
    )
    unfinished.unlink()
    print(f"wrote {arguments.output}", file=sys.stderr)


def run_train(arguments: argparse.Namespace) -> None:
    if (arguments.images is None) != (arguments.labels is None):
        raise ValueError("give --images and --labels together")
    if arguments.images is None and arguments.simulated == 0:
        raise ValueError("there is nothing to train on: give --images and --labels")
    claim(arguments.output, arguments.force)
    from ..segmenter.frames import read_labelled

    own = read_labelled(arguments.images, arguments.labels) if arguments.images else []
    fit(first_network(start_file(arguments), arguments.seed), own, arguments)


def run_adapt(arguments: argparse.Namespace) -> None:
    claim(arguments.output, arguments.force)
    from ..segmenter.consensus import label_by_consensus
    from ..segmenter.fields import UNKNOWN
    from ..segmenter.frames import read_footage
    from ..segmenter.program import Program

    footage = read_footage(arguments.input, arguments.frames)
    start = start_file(arguments)
    if start is None:
        raise ValueError(
            "random weights cannot label footage: give --start a trained segmenter"
        )
    network = first_network(start, arguments.seed)
    segment = partial(Program(arguments.oreflow).segment, start)
    own = [(gray, label_by_consensus(gray, segment)) for gray in footage]
    share = sum(
        ((labels != 0) & (labels != UNKNOWN)).mean() for _, labels in own
    ) / len(own)
    print(
        f"the views agree on bubbles that cover {share:.0%} of {len(own)} frames",
        file=sys.stderr,
    )
    if share < 0.1:
        raise ValueError(
            f"that is too little to learn from: label some frames of {arguments.input}, and use train-segmenter"
        )
    fit(network, own, arguments)
