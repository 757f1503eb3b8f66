"""A small encoder-decoder that does most of its work at low resolution."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 32, 48, 64, 96)  # at 1/2, 1/4 ... 1/32 of the frame's size
DOWN_DEPTHS = (1, 1, 1, 3)  # residual layers, from 1/4 down
UP_WIDTHS = (64, 48, 32, 24)  # from 1/16 up
UP_DEPTHS = (0, 1, 1, 0)
FIELDS = 4
SIZE_MULTIPLE = 2 ** len(WIDTHS)


class Pointwise(nn.Conv2d):
    """As a matrix product, which PyTorch trains faster than a 1x1 convolution."""

    def forward(self, input: Tensor) -> Tensor:
        pixels = input.movedim(1, -1)
        mixed = functional.linear(pixels, self.weight.flatten(1), self.bias)
        return mixed.movedim(-1, 1)


def convolution(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, gain: float = 1
) -> nn.Conv2d:
    kind = Pointwise if size == 1 else nn.Conv2d
    layer = kind(inputs, outputs, size, stride, (size - 1) // 2)
    nn.init.normal_(layer.weight, std=gain * math.sqrt(2 / (inputs * size * size)))
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    return layer


class Residuals(nn.ModuleList):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__(convolution(width, width, gain=0.4) for _ in range(depth))

    def forward(self, features: Tensor) -> Tensor:
        for layer in self:
            features = layer(features).add_(features).relu_()
        return features


class Down(nn.Module):
    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        self.halve = convolution(inputs, outputs, stride=2)
        self.layers = Residuals(outputs, depth)

    def forward(self, features: Tensor) -> Tensor:
        halved: Tensor = self.layers(self.halve(features).relu_())
        return halved


class Up(nn.Module):
    def __init__(self, coarse: int, fine: int, outputs: int, depth: int) -> None:
        super().__init__()
        self.narrow = convolution(coarse, fine, size=1, gain=0.5)
        self.mix = convolution(fine, outputs, gain=0.8)
        self.layers = Residuals(outputs, depth)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        doubled = functional.interpolate(self.narrow(coarse), scale_factor=2.0)
        mixed: Tensor = self.layers(self.mix(doubled.add_(fine)).relu_())
        return mixed


class BubbleNet(nn.Module):
    """Gives the fields of fields.py at half size, four pixels to a cell; froth and dome as logits.

    It has no normalising layers, so the exported file holds all that further training needs.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution(1, WIDTHS[0], size=6, stride=2)
        self.downs = nn.ModuleList(map(Down, WIDTHS, WIDTHS[1:], DOWN_DEPTHS))
        self.ups = nn.ModuleList(
            map(Up, WIDTHS[:0:-1], WIDTHS[-2::-1], UP_WIDTHS, UP_DEPTHS)
        )
        self.head = convolution(UP_WIDTHS[-1], 4 * FIELDS, size=1, gain=0.1)

    def forward(self, gray: Tensor) -> Tensor:
        levels = [self.stem(gray).contiguous(memory_format=torch.channels_last).relu_()]
        for down in self.downs:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for up in self.ups:
            features = up(features, levels.pop())
        cells: Tensor = self.head(features)
        return cells
