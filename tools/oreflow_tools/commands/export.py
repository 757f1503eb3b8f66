"""oreflow-tools export"""

import argparse
import re
import sys
from pathlib import Path

from ..output import claim, write

MAX_SIDE = 4096


def picture_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x(\d+)", text)
    if not match or not all(32 <= int(side) <= MAX_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(
            f"expected WIDTHxHEIGHT, each from 32 to {MAX_SIDE}"
        )
    return int(match[1]), int(match[2])


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    export = commands.add_parser(
        "export", help="export a timm backbone from Hugging Face as an ONNX model"
    )
    export.set_defaults(run=run)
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


def run(arguments: argparse.Namespace) -> None:
    claim(arguments.output, arguments.force)

    # PyTorch takes seconds to import, which --help and a wrong argument should not cost.
    from .. import int8
    from ..backbone import Backbone
    from ..export import to_onnx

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

    write(arguments.output, model.SerializeToString())
    print(f"wrote {arguments.output}", file=sys.stderr)
