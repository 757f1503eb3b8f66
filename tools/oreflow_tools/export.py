"""From a backbone to one self-contained ONNX model."""

import onnx
import torch

from .backbone import Backbone


def to_onnx(backbone: Backbone) -> onnx.ModelProto:
    program = torch.onnx.export(
        backbone,
        (torch.zeros(1, *backbone.config["input_size"]),),
        input_names=["picture"],
        output_names=["features", "feature_map"],
        opset_version=18,
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # Stack traces name this machine's folders, and would give each installation another digest.
    graph = model.graph
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    onnx.helper.set_model_props(model, backbone.metadata())
    return model
