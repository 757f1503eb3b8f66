"""A timm model as a feature extractor, with the preprocessing that it expects."""

from pathlib import Path

import timm
import torch
from PIL import Image


class Backbone(torch.nn.Module):
    """Gives a feature vector and the last feature map.

    With `size` (width, height) it sees the whole frame at that size, and not timm's central crop.
    With `texture_stages`, it ends after that many stages, and the vector is the mean
    and deviation of each of their channels.
    """

    def __init__(
        self,
        name: str,
        size: tuple[int, int] | None = None,
        texture_stages: int | None = None,
        pretrained: bool = True,
    ) -> None:
        super().__init__()
        if not timm.is_model(name):
            raise ValueError(
                f"timm has no model '{name}': see https://huggingface.co/timm"
            )
        sized = size is not None and timm.get_pretrained_cfg_value(
            name, "fixed_input_size"
        )
        arguments = {"img_size": size[::-1]} if size and sized else {}
        torch.manual_seed(0)
        self.model = timm.create_model(
            name, pretrained=pretrained, num_classes=0, **arguments
        )
        if not hasattr(self.model, "forward_intermediates"):
            raise ValueError(
                f"timm does not give the feature maps of '{name}': choose another model"
            )
        stages = len(self.model.feature_info)
        if texture_stages is not None and not 1 <= texture_stages <= stages:
            raise ValueError(
                f"'{name}' has {stages} stages: give --texture 1 to {stages}"
            )
        self.texture_stages = texture_stages
        self.config = timm.data.resolve_model_data_config(self.model)
        if size:
            self.config.update(
                input_size=(3, *size[::-1]), crop_pct=1.0, crop_mode="squash"
            )
        if self.config["crop_mode"] not in ("center", "squash"):
            raise ValueError(
                f"'{name}' pads its pictures, which oreflow does not: give --size"
            )
        self.transform = timm.data.create_transform(**self.config)
        self.eval()

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        last, maps = self.model.forward_intermediates(picture)
        if self.texture_stages is None:
            return self.model.forward_head(last, pre_logits=True), maps[-1]
        maps = maps[: self.texture_stages]  # the export drops the layers after them
        moments = [moment for stage in maps for moment in channel_moments(stage)]
        return torch.cat(moments, dim=1), maps[-1]

    def input_for(self, path: Path) -> torch.Tensor:
        with Image.open(path) as picture:
            return self.transform(picture.convert("RGB"))[None]

    def metadata(self) -> dict[str, str]:
        """What oreflow needs to turn a frame into the same input as `input_for` does."""
        entries = {
            key: str(self.config[key])
            for key in ("crop_mode", "crop_pct", "interpolation")
        }
        entries |= {
            key: " ".join(map(str, self.config[key])) for key in ("mean", "std")
        }
        return {f"oreflow.{key}": value for key, value in entries.items()}


def channel_moments(stage: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    mean = stage.mean((2, 3), keepdim=True)
    return mean.flatten(1), (stage - mean).square().mean((2, 3)).sqrt()
