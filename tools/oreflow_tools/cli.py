"""The oreflow-tools command."""

import argparse
import logging
import re
import sys
from pathlib import Path

MAX_SIDE = 4096


def picture_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x(\d+)", text)
    if not match or not all(32 <= int(side) <= MAX_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(
            f"expected WIDTHxHEIGHT, each from 32 to {MAX_SIDE}"
        )
    return int(match[1]), int(match[2])


def parser() -> argparse.ArgumentParser:
    tools = argparse.ArgumentParser(
        prog="oreflow-tools", description="Makes models for oreflow's network nodes."
    )
    commands = tools.add_subparsers(required=True, dest="command")
    export = commands.add_parser(
        "export", help="export a timm backbone from Hugging Face as an ONNX model"
    )
    export.set_defaults(run=run_export)
    add = export.add_argument
    add("name", help="the model's name in timm, such as inception_v3.tv_in1k")
    add("--output", type=Path, required=True, metavar="FILE.onnx")
    add(
        "--size",
        type=picture_size,
        metavar="WxH",
        help="see the whole frame at this size, not a central crop",
    )
    add(
        "--texture",
        type=int,
        metavar="STAGES",
        help="give the mean and deviation of each channel of the first stages",
    )
    add(
        "--int8",
        type=Path,
        metavar="FOLDER",
        help="quantise to 8 bits, calibrated on these frames",
    )
    add(
        "--min-cosine",
        type=float,
        default=0.95,
        help="refuse 8 bits below this likeness (default %(default)s)",
    )
    add(
        "--random-weights",
        action="store_true",
        help="download nothing; for timing and testing only",
    )
    add("--force", action="store_true", help="replace the output file")
    return tools


def run_export(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    if output.exists() and not arguments.force:
        raise ValueError(
            f"{output} exists, and trained models may depend on it: give --force to replace it"
        )
    output.parent.mkdir(parents=True, exist_ok=True)

    # PyTorch takes seconds to import, which --help and a wrong argument should not cost.
    from . import int8
    from .backbone import Backbone
    from .export import to_onnx

    pictures = int8.spread_pictures(arguments.int8) if arguments.int8 else []
    name = arguments.name.removeprefix("timm/")
    backbone = Backbone(
        name, arguments.size, arguments.texture, pretrained=not arguments.random_weights
    )
    model = to_onnx(backbone)
    if pictures:
        model, cosine = int8.quantise(
            model, [backbone.input_for(path).numpy() for path in pictures]
        )
        print(
            f"8-bit features have a cosine of {cosine:.4f} or more to the original's",
            file=sys.stderr,
        )
        if not cosine >= arguments.min_cosine:
            raise ValueError(
                f"that is below {arguments.min_cosine}: export {name} without --int8"
            )

    staged = output.with_name(f".{output.name}.part")
    try:
        staged.write_bytes(model.SerializeToString())
        staged.replace(output)
    finally:
        staged.unlink(missing_ok=True)
    print(f"wrote {output}", file=sys.stderr)


def main() -> None:
    arguments = parser().parse_args()
    logging.disable(logging.WARNING)  # the libraries' advice is for those who call them
    try:
        arguments.run(arguments)
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"oreflow-tools: {error}")
