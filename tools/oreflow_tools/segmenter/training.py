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
from .fields import fields_of, standardised
from .frames import Labelled
from .network import BubbleNet
from .sampling import chances_of

# Side and number of the crops, step by step. Small crops show more sites, large ones whole bubbles.
BATCHES = ((96, 18), (192, 5), (128, 12), (288, 2))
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
    random: Generator, frames: Sequence[Labelled], side: int
) -> tuple[Tensor, Tensor]:
    """A crop of each frame, and its fields in the network's cells."""
    inputs, targets = [], []
    for frame in frames:
        gray, labels = example(random, *frame, side)
        # A whole frame's mean and contrast differ from those of any part of it.
        inputs.append(
            standardised(gray) * math.exp(random.normal(-0.1, 0.25))
            + random.normal(0, 0.25)
        )
        pixels = fields_of(labels).reshape(-1, side // 2, 2, side // 2, 2)
        targets.append(pixels.transpose(0, 2, 4, 1, 3))
    return torch.from_numpy(np.stack(inputs)[:, None]), torch.from_numpy(
        np.array(targets)
    ).flatten(2, 3)


def loss_of(cells: Tensor, targets: Tensor) -> Tensor:
    froth, dome, x, y = cells.contiguous().unflatten(1, (-1, 4)).unbind(1)
    true_froth, true_dome, true_x, true_y, weight = targets.unbind(1)
    entropy = functional.binary_cross_entropy_with_logits
    astray = (x - true_x).square() + (y - true_y).square()
    # What is not froth is rare, and mistaking it for a bubble costs more than a missed rim.
    return (
        entropy(froth, true_froth, weight * (3 - 1.5 * true_froth))
        + 3 * entropy(dome, true_dome, weight)
        + 3 * (astray * (true_froth * weight)).mean()
    )


def train(
    network: BubbleNet,
    sets: Sequence[Sequence[Labelled]],
    steps: int,
    rate: float,
    seed: int,
    save: Callable[[], None],
) -> None:
    """Each of the `sets` gives as many examples. Calls `save` now and then, and at the end."""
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
    frames = [frame for frames in sets for frame in frames]
    chances = chances_of(sets, [side for side, _ in BATCHES])
    losses = []
    for step in range(1, steps + 1):
        side, count = BATCHES[step % len(BATCHES)]
        drawn = random.choice(len(frames), count, p=chances[side])
        inputs, targets = batch(random, [frames[index] for index in drawn], side)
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
