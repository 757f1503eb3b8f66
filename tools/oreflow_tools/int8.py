"""Quantisation to 8 bits, calibrated and then checked on the user's own frames."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

CALIBRATION_FRAMES = 32
CHECK_FRAMES = 16


def spread_pictures(folder: Path) -> list[Path]:
    """As many pictures as are needed, evenly spread over the folder."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".jpg", ".jpeg", ".png")
    )
    needed = CALIBRATION_FRAMES + CHECK_FRAMES
    if len(paths) < needed:
        raise ValueError(
            f"{folder} holds {len(paths)} JPEG or PNG pictures, and --int8 needs {needed}"
        )
    return [paths[i * len(paths) // needed] for i in range(needed)]


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, inputs: list[np.ndarray]) -> None:
        self.feeds = ({"picture": picture} for picture in inputs)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def features_by(model: onnx.ModelProto) -> Callable[[np.ndarray], np.ndarray]:
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return lambda picture: session.run(["features"], {"picture": picture})[0].ravel()


def cosine(a: np.ndarray, b: np.ndarray) -> float:
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))


def quantise(
    model: onnx.ModelProto, inputs: list[np.ndarray]
) -> tuple[onnx.ModelProto, float]:
    """The 8-bit model, and its features' lowest cosine to the original's on frames kept out of calibration."""
    onnxruntime.disable_telemetry_events()
    stride = len(inputs) // CHECK_FRAMES
    with tempfile.TemporaryDirectory() as folder:
        original, quantised = Path(folder, "original.onnx"), Path(folder, "int8.onnx")
        onnx.save(model, original)
        quantization.quantize_static(
            original,
            quantised,
            Calibration([picture for i, picture in enumerate(inputs) if i % stride]),
            op_types_to_quantize=[
                "Conv",
                "MatMul",
                "Gemm",
                "Relu",
                "Clip",
                "Concat",
                "MaxPool",
                "AveragePool",
            ],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # Weights of 7 bits: with 8, sums overflow on processors without VNNI.
            reduce_range=True,
        )
        result = onnx.load(quantised)
    before, after = features_by(model), features_by(result)
    return result, min(
        cosine(before(picture), after(picture)) for picture in inputs[::stride]
    )
