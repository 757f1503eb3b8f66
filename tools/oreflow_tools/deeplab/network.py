"""DeepLab V3+ (Chen and others, 2018), on a backbone small enough to train on one core."""

import torch
from torch import Tensor, nn
from torch.nn import functional

ZONES = ("off deck", "water", "belt")


def block(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, rate: int = 1
) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, rate * (size // 2), rate, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def resized(maps: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(maps, like.shape[-2:], mode="bilinear")


class AtrousPyramid(nn.Module):
    """The rates are a third of the original's, as the pictures are smaller."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            [block(inputs, outputs, 1)]
            + [block(inputs, outputs, rate=rate) for rate in (2, 4, 6)]
        )
        self.pooled = nn.Sequential(nn.Conv2d(inputs, outputs, 1), nn.ReLU())
        self.project = block(5 * outputs, outputs, 1)

    def forward(self, maps: Tensor) -> Tensor:
        pooled = resized(self.pooled(maps.mean((2, 3), keepdim=True)), maps)
        return self.project(
            torch.cat([branch(maps) for branch in self.branches] + [pooled], 1)
        )


class DeepLab(nn.Module):
    """From RGB of 0 to 1, to a score for each zone at a quarter of the resolution."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            block(3, width, stride=2),
            block(width, width, stride=2),
            block(width, width),
        )
        self.coarse = nn.Sequential(
            block(width, 2 * width, stride=2),
            block(2 * width, 2 * width),
            block(2 * width, 3 * width, stride=2),
            block(3 * width, 3 * width, rate=2),
            AtrousPyramid(3 * width, width),
        )
        self.decoder = nn.Sequential(
            block(2 * width, width),
            block(width, width),
            nn.Conv2d(width, len(ZONES), 1),
        )

    def forward(self, picture: Tensor) -> Tensor:
        fine = self.fine(picture)
        return self.decoder(torch.cat([fine, resized(self.coarse(fine), fine)], 1))
