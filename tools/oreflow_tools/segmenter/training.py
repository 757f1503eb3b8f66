"""The training loop, sized for one processor core."""

import math
import sys
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from .augment import example
from .fields import Array, fields_of, standardised
from .network import BubbleNet

# Side and number of the crops, step by step. Small crops show more sites, large ones whole bubbles.
BATCHES = ((128, 12), (192, 5), (160, 7), (288, 3))
REPORT_STEPS = 250


class Muon:
    """Momentum, orthogonalised (Jordan et al., 2024). It needs far fewer steps than Adam."""

    def __init__(self, weights: list[nn.Parameter]) -> None:
        self.weights = weights
        self.momenta = [
            torch.zeros(len(weight), weight[0].numel()) for weight in weights
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, momentum in zip(self.weights, self.momenta, strict=True):
            assert weight.grad is not None
            gradient = weight.grad.flatten(1)
            update = gradient.lerp(momentum.lerp_(gradient, 0.07), 0.93)
            update /= update.norm() + 1e-12
            for _ in range(5):
                gram = update @ update.T
                update = torch.addmm(
                    update, -4.775 * gram + 2.0315 * gram @ gram, update, beta=3.4445
                )
            weight.mul_(1 - 0.03 * rate).sub_(update.view(weight.shape), alpha=rate)


def batch(
    random: Generator, frames: Sequence[tuple[Array, Array]], side: int, count: int
) -> tuple[Tensor, Tensor]:
    inputs, targets = [], []
    for index in random.integers(len(frames), size=count):
        gray, labels = frames[index]
        gray, labels = example(random, gray, labels, side)
        # A whole frame's mean and contrast differ from those of any part of it.
        inputs.append(
            standardised(gray) * math.exp(random.normal(-0.1, 0.25))
            + random.normal(0, 0.25)
        )
        targets.append(fields_of(labels))
    return torch.from_numpy(np.stack(inputs)[:, None]), torch.from_numpy(
        np.stack(targets)
    )


def loss_of(cells: Tensor, targets: Tensor) -> Tensor:
    froth, dome, direction = cells.contiguous().split([4, 4, 8], 1)
    true_froth, true_dome, true_direction, known = functional.pixel_unshuffle(
        targets, 2
    ).split([4, 4, 8, 4], 1)
    entropy = functional.binary_cross_entropy_with_logits
    astray = (direction - true_direction).square().unflatten(1, (2, 4)).sum(1)
    # What is not froth is rare, and mistaking it for a bubble costs more than a missed rim.
    return (
        entropy(froth, true_froth, known * (3 - 1.5 * true_froth))
        + 3 * entropy(dome, true_dome, known)
        + (astray * true_froth).mean()
    )


def train(
    network: BubbleNet,
    frames: Sequence[tuple[Array, Array]],
    steps: int,
    rate: float,
    seed: int,
    save: Callable[[], None],
) -> None:
    """`frames` are pairs of 8-bit grey and 16-bit labels. Calls `save` now and then, and at the end."""
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    inner = {
        name: weight
        for name, weight in network.named_parameters()
        if weight.ndim == 4 and not name.startswith("head")
    }
    muon = Muon(list(inner.values()))
    adam = torch.optim.Adam(
        [weight for name, weight in network.named_parameters() if name not in inner],
        betas=(0.9, 0.99),
    )
    random = np.random.default_rng(seed)
    losses = []
    for step in range(1, steps + 1):
        inputs, targets = batch(random, frames, *BATCHES[step % len(BATCHES)])
        network.zero_grad()
        loss = loss_of(network(inputs), targets)
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 2, error_if_nonfinite=True)
        now = rate * min(step / min(100, steps / 5), 1, 1.6 * (1 - (step - 1) / steps))
        muon.step(now)
        adam.param_groups[0]["lr"] = 0.15 * now
        adam.step()
        losses.append(loss.item())
        if step % REPORT_STEPS == 0 or step == steps:
            print(
                f"step {step} of {steps}: loss {np.mean(losses):.4f}", file=sys.stderr
            )
            losses.clear()
            save()
