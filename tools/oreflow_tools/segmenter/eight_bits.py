"""Makes a segmenter compute in 8 bits, which is nearly twice as fast.

The file keeps the float weights, for further training, and the runtime rounds them as it loads.
"""

from collections.abc import Sequence

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from .augment import example
from .fields import Array, standardised
from .frames import Labelled

CROPS = 48
CROP_SIDE = 256
# Of the crops, this share fits a layer's range. Covering rare extremes would coarsen all the rest.
FITTING_SHARE = 0.7
# Processors without VNNI add pairs of products in 16 bits, which 8-bit weights could overflow.
LARGEST_WEIGHT = 63


def ranges_of(
    model: onnx.ModelProto, names: list[str], frames: Sequence[Labelled]
) -> Array:
    """The lowest and highest value of each of those tensors."""
    probed = onnx.load_model_from_string(model.SerializeToString())
    probed.graph.output.extend(
        helper.make_empty_tensor_value_info(name) for name in names
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(probed.SerializeToString(), options)
    random = np.random.default_rng(0)
    extremes = []
    for crop in range(CROPS):
        gray, labels = frames[crop % len(frames)]
        picture = standardised(example(random, gray, labels, CROP_SIDE)[0])
        tensors = session.run(names, {"gray": picture[None, None]})
        extremes.append([(-tensor.min(), tensor.max()) for tensor in tensors])
    return np.maximum(np.quantile(extremes, FITTING_SHARE, axis=0), 0) * (-1, 1)


def quantised(model: onnx.ModelProto, frames: Sequence[Labelled]) -> onnx.ModelProto:
    """All but the first convolution, calibrated on crops of those frames."""
    result = onnx.load_model_from_string(model.SerializeToString())
    graph = result.graph
    names = sorted(
        {node.input[0] for node in graph.node if node.op_type in ("Conv", "Resize")}
        - {"gray"}
    )
    ranges = dict(zip(names, ranges_of(model, names, frames), strict=True))
    weights = {
        weight.name: numpy_helper.to_array(weight) for weight in graph.initializer
    }
    nodes: list[onnx.NodeProto] = []

    def round_off(exact: str, rounded: str, step: Array, zero: Array) -> None:
        scale = [f"{rounded}.step", f"{rounded}.zero"]
        values = (np.asarray(np.maximum(step, 1e-8), np.float32), zero)
        graph.initializer.extend(map(numpy_helper.from_array, values, scale))
        whole = f"{rounded}.whole"
        nodes.append(
            helper.make_node("QuantizeLinear", [exact, *scale], [whole], axis=0)
        )
        nodes.append(
            helper.make_node("DequantizeLinear", [whole, *scale], [rounded], axis=0)
        )

    for node in list(graph.node):
        if node.op_type == "Conv" and node.input[0] != "gray":
            name = node.input[1]
            node.input[1] = f"{name}.rounded"
            steps = np.abs(weights[name]).max((1, 2, 3)) / LARGEST_WEIGHT
            round_off(name, node.input[1], steps, np.zeros(len(steps), np.int8))
        nodes.append(node)
        if (name := node.output[0]) in ranges:
            node.output[0] = f"{name}.exact"
            low, high = ranges[name]
            step = max(high - low, 1e-6) / 255
            round_off(
                node.output[0], name, step, np.array(round(-low / step), np.uint8)
            )
    del graph.node[:]
    graph.node.extend(nodes)
    return result
