"""Makes a folder of frames of any size from real ones, which are cropped or tiled."""

import argparse
from pathlib import Path

import cv2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("size", help="WIDTHxHEIGHT")
    parser.add_argument(
        "--zoom", type=float, default=1, help="makes the froth finer or coarser"
    )
    parser.add_argument("--format", default="jpg")
    options = parser.parse_args()
    width, height = map(int, options.size.split("x"))

    files = sorted(
        path
        for path in options.source.rglob("*")
        if path.suffix.lower() in (".jpg", ".png")
    )
    options.output.mkdir(parents=True)
    for number in range(options.count):
        # Ten in a row from each of several places, so that there is motion to measure.
        path = files[
            (number // 10 * len(files) // options.count * 10 + number % 10) % len(files)
        ]
        frame = cv2.imread(str(path))
        if frame is None:
            raise SystemExit(f"{path} cannot be read")
        method = cv2.INTER_AREA if options.zoom < 1 else cv2.INTER_CUBIC
        frame = cv2.resize(
            frame, None, fx=options.zoom, fy=options.zoom, interpolation=method
        )
        below, beside = max(height - frame.shape[0], 0), max(width - frame.shape[1], 0)
        frame = cv2.copyMakeBorder(frame, 0, below, 0, beside, cv2.BORDER_WRAP)[
            :height, :width
        ]
        quality = [cv2.IMWRITE_JPEG_QUALITY, 80] if options.format == "jpg" else []
        cv2.imwrite(
            str(options.output / f"{number:04}.{options.format}"), frame, quality
        )


if __name__ == "__main__":
    main()
