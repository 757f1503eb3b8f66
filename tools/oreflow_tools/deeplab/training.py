"""Fits the network, scores it, and makes an ONNX model of it."""

import sys

import onnx
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor
from torch.nn import functional

from .examples import split, varied
from .network import ZONES, DeepLab, resized

BATCH = 4


def loss_of(scores: Tensor, zones: Tensor) -> Tensor:
    """Cross-entropy, and the belt's soft Jaccard loss, because the belt is small."""
    logs = functional.log_softmax(resized(scores.contiguous(), zones), 1)
    belt, truth = logs[:, -1].exp(), zones[:, -1]
    both = (belt * truth).sum()
    jaccard = (both + 1) / (belt.sum() + truth.sum() - both + 1)
    return -(logs * zones).mean() * len(ZONES) + 0.2 * (1 - jaccard)


def fit(network: DeepLab, examples: Tensor, steps: int) -> None:
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 8e-3, total_steps=steps, pct_start=0.1
    )
    for step in range(1, steps + 1):
        # Small batches give noisy statistics, so the last steps adapt to those that the model keeps.
        if step == steps * 4 // 5:
            network.eval()
        pictures, zones = varied(examples[torch.randint(len(examples), (BATCH,))])
        scores = network(pictures.contiguous(memory_format=torch.channels_last))
        loss = loss_of(scores, zones)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.4f}", file=sys.stderr)
    network.eval()


@torch.no_grad()
def overlaps(network: DeepLab, examples: Tensor) -> dict[str, float]:
    """Intersection over union of each zone that occurs, pooled over the examples."""
    both, either = torch.zeros(len(ZONES)), torch.zeros(len(ZONES))
    for batch in examples.split(BATCH):
        pictures, zones = split(batch)
        scores = resized(network(pictures), zones)
        found = scores == scores.amax(1, keepdim=True)
        both += (found & zones.bool()).sum((0, 2, 3))
        either += (found | zones.bool()).sum((0, 2, 3))
    return {z: float(both[i] / either[i]) for i, z in enumerate(ZONES) if either[i]}


def to_onnx(network: DeepLab, size: tuple[int, int]) -> onnx.ModelProto:
    program = torch.onnx.export(
        network.to(memory_format=torch.contiguous_format),
        (torch.zeros(1, 3, size[1], size[0]),),
        input_names=["picture"],
        output_names=["scores"],
        opset_version=18,
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    # Stack traces name this machine's folders.
    ClearMetadataAndDocStringPass()(program.model)
    model = program.model_proto
    onnx.helper.set_model_props(model, {"oreflow.classes": "\n".join(ZONES)})
    return model
