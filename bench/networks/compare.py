"""Usage: compare.py OREFLOW FRAMES MODEL.onnx...  The models are exports of Inception V3."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import timm
import torch
from PIL import Image

CLIPS_PER_CLASS = 5
FRAMES_PER_CLIP = 4
LINES = 8


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float


def cost_of(*command: object) -> Cost:
    """GNU time starts it, since a child of this process would inherit PyTorch's peak memory."""
    timed = ["/usr/bin/time", "--format", "%U %S %M", *map(str, command)]
    run = subprocess.run(timed, capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(run.stderr)
    user_s, system_s, peak_kb = map(float, run.stderr.splitlines()[-1].split())
    return Cost(user_s + system_s, peak_kb / 1024)


def link_sample(frames: Path, sample: Path) -> None:
    for label in sorted(frames.iterdir()):
        for clip in sorted(label.iterdir())[:CLIPS_PER_CLASS]:
            for picture in sorted(clip.iterdir())[:FRAMES_PER_CLIP]:
                link = sample / picture.relative_to(frames)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(picture.resolve())


def pytorch_features(pictures: list[Path]) -> tuple[list[np.ndarray], float]:
    """As timm's documentation extracts them; with the CPU seconds for a frame, from its file."""
    torch.set_num_threads(1)
    model = timm.create_model(
        "inception_v3.tv_in1k", pretrained=True, num_classes=0
    ).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))

    @torch.inference_mode()
    def features(picture: Path) -> np.ndarray:
        return model(transform(Image.open(picture).convert("RGB"))[None])[0].numpy()

    features(pictures[0])
    start_s = time.process_time()
    return [features(picture) for picture in pictures], (
        time.process_time() - start_s
    ) / len(pictures)


def main(oreflow: str, frames: Path, models: list[str], work: Path) -> None:
    sample, table = work / "sample", work / "rows.jsonl"
    link_sample(frames, sample)
    pictures = sorted(sample.glob("*/*/*"))
    expected, pytorch_s = pytorch_features(pictures)
    print(
        f"PyTorch {torch.__version__}: {pytorch_s * 1e3:.0f} ms of CPU a frame, on {len(pictures)} frames"
    )

    for model in models:
        common = ["--model", work / Path(model).stem, "--set", f"backbone={model}"]
        cost_of(oreflow, "train", "antimony-faults", "--input", sample, *common)
        run = [
            oreflow,
            "run",
            "antimony-faults",
            *common,
            "--threads",
            1,
            "--output",
            table,
        ]
        one = cost_of(*run, "--input", pictures[0])
        whole = cost_of(*run, "--input", sample, "--set", "table.in=[model, features]")
        frame_s = (whole.cpu_s - one.cpu_s) / (len(pictures) - 1)

        rows = map(json.loads, table.read_text().splitlines())
        found = {
            sample / row["source"]: np.array(row["network_features"]) for row in rows
        }
        pairs = [
            (found[picture], wanted)
            for picture, wanted in zip(pictures, expected, strict=True)
        ]
        cosine = min(a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs)

        line = work / "cell.yaml"
        line.write_text(
            f"{{oreflow: 1, include: antimony-faults, params: {{output: '{work}/$line.csv'}}}}"
        )
        many = cost_of(
            oreflow, "run", *[line] * LINES, *common, "--input", pictures[0].parent
        )
        print(
            f"{Path(model).name}: {frame_s * 1e3:.0f} ms, {pytorch_s / frame_s:.2f}x PyTorch; start {one.cpu_s:.1f} s; "
            f"lowest cosine {cosine:.6f}; {one.peak_mb:.0f} MB for one line, {many.peak_mb:.0f} MB for {LINES}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:], Path(folder))
