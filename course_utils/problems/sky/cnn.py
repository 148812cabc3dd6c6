"""A small convolutional featurizer for maps of counts."""

import torch
from torch import Tensor, nn


class SkyCNN(nn.Module):
    """Maps (batch, size, size) → learned summaries (batch, summaries)."""

    def __init__(self, summaries: int = 2, channels: int = 12) -> None:
        super().__init__()
        self.local = nn.Sequential(
            nn.AvgPool2d(2),  # the PSF has already blurred this scale
            nn.Conv2d(1, channels, 3),
            nn.SiLU(),
            nn.Conv2d(channels, channels, 1),
            nn.SiLU(),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.mix = nn.Sequential(nn.Linear(channels + 1, 64), nn.SiLU(), nn.Linear(64, summaries))
        start_as_blurs(self.local[1])  # a better start than random filters

    def forward(self, x: Tensor) -> Tensor:
        level = x.mean((1, 2), keepdim=True).clamp(0.01)
        contrast = 2 * (x / level - 1)
        pooled = self.local(contrast[:, None]).mean((2, 3))  # over every position
        brightness = torch.asinh(10 * (level[:, 0] - 1)) - 3  # above a background of 1
        return self.mix(torch.cat([8 * pooled, brightness], 1))  # constants make both about 1


@torch.no_grad()
def start_as_blurs(layer: nn.Conv2d) -> None:
    """Set 3 × 3 filters to blurs of various widths, signs and thresholds, which saves training."""
    count = layer.out_channels
    width = torch.linspace(0.4, 1, count)[torch.randperm(count)]
    sign = (-1.0) ** torch.arange(count)
    blur = (-0.5 * (torch.tensor([1.0, 0, 1]) / width[:, None]) ** 2).softmax(1)
    layer.weight[:, 0] = 2 * torch.einsum("c,ci,cj->cij", sign, blur, blur)
    layer.bias[:] = torch.linspace(-3, 1, count)  # type: ignore[index]
