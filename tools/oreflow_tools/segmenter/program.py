"""What training asks of the oreflow program: its model, its simulator and its segmenter."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import cv2

from .fields import Array
from .frames import Labelled, pictures_in, read_labelled, read_labels

FIRST_TRAINING_SEED = 1000  # those below stay unseen, for scoring
SIMULATE = """
oreflow: 1
name: simulate
nodes:
  camera: {type: source.frames, uri: "sim:froth?look=wide&frames=1&width=512&height=512&seed=%d&clips=%d"}
  images: {type: sink.overlay, in: camera, path: images}
  labels: {type: sink.labels, in: camera.true_bubbles, path: labels}
"""
SEGMENT = """
oreflow: 1
name: segment
nodes:
  camera: {type: source.frames, uri: images}
  bubbles: {type: segment.neural, in: camera, path: model.onnx, views: 1}
  labels: {type: sink.labels, in: bubbles, path: labels}
"""


class Program:
    def __init__(self, command: str) -> None:
        found = shutil.which(command)
        if found is None:
            raise ValueError(
                f"there is no program {command}: give its path with --oreflow"
            )
        self.path = Path(found).resolve()

    def shipped_model(self) -> Path:
        return self.path.parent.parent / "share/oreflow/models/bubbles.onnx"

    def simulate(self, count: int, seed: int) -> list[Labelled]:
        with tempfile.TemporaryDirectory() as folder:
            self._run(SIMULATE % (FIRST_TRAINING_SEED + seed, count), folder)
            return read_labelled(Path(folder, "images"), Path(folder, "labels"))

    def segment(self, model: Path, pictures: Sequence[Array]) -> list[Array]:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copyfile(model, Path(folder, "model.onnx"))
            Path(folder, "images").mkdir()
            for index, picture in enumerate(pictures):
                cv2.imencode(".png", picture)[1].tofile(
                    Path(folder, "images", f"{index:06}.png")
                )
            self._run(SEGMENT, folder)
            return [read_labels(path) for path in pictures_in(Path(folder, "labels"))]

    def _run(self, graph: str, folder: str) -> None:
        Path(folder, "graph.yaml").write_text(graph)
        done = subprocess.run(
            [self.path, "run", "graph.yaml"],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise RuntimeError(f"{self.path} failed: {done.stderr.strip()}")
