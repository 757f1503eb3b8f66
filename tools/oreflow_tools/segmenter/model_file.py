"""BubbleNet as an ONNX file, and back."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from .fields import CONTRAST_FLOOR
from .network import FIELDS, SIZE_MULTIPLE, BubbleNet

SETTINGS = {
    "oreflow.segmenter": "1",  # the format's version
    "oreflow.size_multiple": str(SIZE_MULTIPLE),
    "oreflow.contrast_floor": str(CONTRAST_FLOOR),
    "oreflow.least_froth": "0.38",  # under a half, as the loss counts other pixels more
    "oreflow.merge_ratio": "0.7",
    "oreflow.least_height": "0.55",
    "oreflow.least_area": "8",
    "oreflow.least_inward": "0.68",
}


def to_onnx(network: BubbleNet) -> onnx.ModelProto:
    """Written node by node, so that the weights keep their names and the sizes stay open."""
    nodes: list[onnx.NodeProto] = []

    def node(operator: str, inputs: Sequence[str], **attributes: Any) -> str:
        name = f"{operator.lower()}{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def conv(name: str, features: str) -> str:
        layer = network.get_submodule(name)
        assert isinstance(layer, torch.nn.Conv2d)
        inputs = [features, f"{name}.weight", f"{name}.bias"]
        return node("Conv", inputs, strides=layer.stride, pads=layer.padding * 2)

    def relu(features: str) -> str:
        return node("Relu", [features])

    def residuals(name: str, features: str) -> str:
        for depth, _ in network.get_submodule(name).named_children():
            features = relu(node("Add", [conv(f"{name}.{depth}", features), features]))
        return features

    levels = [relu(conv("stem", "gray"))]
    for level in range(len(network.downs)):
        halved = relu(conv(f"downs.{level}.halve", levels[-1]))
        levels.append(residuals(f"downs.{level}.layers", halved))
    features = levels.pop()
    for level in range(len(network.ups)):
        doubled = node(
            "Resize",
            [conv(f"ups.{level}.narrow", features), "", "double"],
            coordinate_transformation_mode="asymmetric",
            nearest_mode="floor",
        )
        mixed = relu(conv(f"ups.{level}.mix", node("Add", [doubled, levels.pop()])))
        features = residuals(f"ups.{level}.layers", mixed)
    conv("head", features)
    nodes[-1].output[0] = "fields"

    weights = {**network.state_dict(), "double": torch.tensor([1.0, 1, 2, 2])}
    real = onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        nodes,
        "bubbles",
        [helper.make_tensor_value_info("gray", real, [1, 1, "height", "width"])],
        [
            helper.make_tensor_value_info(
                "fields", real, [1, 4 * FIELDS, "rows", "columns"]
            )
        ],
        [
            numpy_helper.from_array(weight.contiguous().numpy(), name)
            for name, weight in weights.items()
        ],
    )
    model = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8
    )
    helper.set_model_props(model, SETTINGS)
    return model


def read_network(path: Path) -> BubbleNet:
    network = BubbleNet()
    try:
        model = onnx.load_model_from_string(path.read_bytes())
        weights = {weight.name: weight for weight in model.graph.initializer}
        network.load_state_dict(
            {
                name: torch.tensor(numpy_helper.to_array(weights[name]))
                for name in network.state_dict()
            }
        )
    except (DecodeError, KeyError, RuntimeError) as error:
        raise ValueError(
            f"{path} is not a segmenter that oreflow-tools made"
        ) from error
    return network
