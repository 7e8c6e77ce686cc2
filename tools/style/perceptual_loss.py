"""Scores a painted photo by the features that the early layers of a pretrained ResNet-18 see in it."""

import random
from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

PRETRAINED_MODEL = "resnet18.a1_in1k"
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)

# Indices into what FeatureExtractor returns.
CONTENT_LEVEL = 4
STROKE_LEVELS = (3, 4)

MAX_STROKE_SAMPLES = 768
MAX_SHIFT = 4
BORDER_INSET = 24
HUE_EMPHASIS = 4
PIXEL_VARIANCE = 0.05  # That of a typical photo; it brings distances between pixels to the order of 1.


class FeatureExtractor(nn.Module):
    """Returns six maps, from fine to coarse: the colours, the stem's output, and those of the first four blocks."""

    def __init__(self) -> None:
        super().__init__()
        resnet = timm.create_model(PRETRAINED_MODEL, pretrained=True)
        self.stem = nn.Sequential(*(resnet.get_submodule(name) for name in ("conv1", "bn1", "act1")))
        self.pool = resnet.get_submodule("maxpool")
        self.blocks = nn.ModuleList(resnet.get_submodule(f"layer{stage}.{i}") for stage in (1, 2) for i in (0, 1))
        self.mean = nn.Buffer(torch.tensor(IMAGENET_MEAN).view(3, 1, 1))
        self.deviation = nn.Buffer(torch.tensor(IMAGENET_DEVIATION).view(3, 1, 1))
        for module in self.modules():
            if isinstance(module, nn.Conv2d) and module.padding != (0, 0):
                module.padding_mode = "reflect"  # Zeros would look like a frame, which StyleNet would learn to hide.
        self.eval().requires_grad_(False)

    def forward(self, image: Tensor, last_level: int = 5) -> list[Tensor]:
        maps = [image, self.stem((image - self.mean) / self.deviation)]
        x = self.pool(maps[-1])
        for block in list(self.blocks)[: last_level - 1]:
            x = block(x)
            maps.append(x)
        return maps


def as_rows(feature_map: Tensor) -> Tensor:
    """One row per position. A batch is pooled, since one small crop cannot hold all of a painting's variety."""
    return feature_map.permute(0, 2, 3, 1).flatten(0, 2)


def sample(rows: Tensor, count: int) -> Tensor:
    return rows[torch.randperm(len(rows), device=rows.device)[:count]]


class PaintingFeatures:
    """The painting's features at one level, and distances from them. Each distance is of the order of 1."""

    def __init__(self, feature_map: Tensor) -> None:
        rows = as_rows(feature_map)
        deviation = rows.std(0)
        self.mean = rows.mean(0)
        # ResNet's channels differ greatly in scale. Even them out, without blowing up those that are silent here.
        self.scale = 1 / (deviation + 0.5 * deviation.mean() + 1e-4)
        rows = self.standardise(feature_map)
        self.directions = functional.normalize(rows)
        variances, axes = torch.linalg.eigh(rows.T @ rows / len(rows))
        self.covariance_root = axes * variances.clamp(min=0).sqrt() @ axes.T
        self.variance = float(variances.sum()) + 1e-4

    def standardise(self, feature_map: Tensor) -> Tensor:
        return (as_rows(feature_map) - self.mean) * self.scale

    def texture_distance(self, feature_map: Tensor) -> Tensor:
        """The squared Wasserstein distance between Gaussians fitted to the two sets of features."""
        rows = self.standardise(feature_map)
        mean = rows.mean(0)
        covariance = rows.T @ rows / len(rows) - torch.outer(mean, mean)
        product = self.covariance_root @ covariance @ self.covariance_root
        overlap: Tensor = torch.linalg.eigvalsh(product).clamp(min=1e-6).sqrt().sum()
        return (mean.square().sum() + covariance.trace() + self.variance - 2 * overlap) / self.variance

    def stroke_distance(self, feature_map: Tensor) -> Tensor:
        """Each patch should resemble some patch of the painting, and the reverse. Statistics alone give mush."""
        ours = functional.normalize(sample(self.standardise(feature_map), MAX_STROKE_SAMPLES))
        theirs = sample(self.directions, 2 * MAX_STROKE_SAMPLES)
        with torch.no_grad():
            similarity = ours @ theirs.T
        ours_found = (ours * theirs[similarity.argmax(1)]).sum(1).mean()
        theirs_found = (theirs * ours[similarity.argmax(0)]).sum(1).mean()
        return 1 - (ours_found + theirs_found) / 2

    def content_distance(self, feature_map: Tensor, target: Tensor) -> Tensor:
        return (as_rows(feature_map - target) * self.scale).square().sum(1).mean() / self.variance


def layout_distance(painted: Tensor, photos: Tensor) -> Tensor:
    """Keeps the photo's pattern of light, shade and hue, which ResNet's features hardly notice."""
    change = functional.avg_pool2d(painted - photos, 4)
    change = change - change.mean((0, 2, 3), keepdim=True)  # An overall tint is the painting's business.
    brightness = change.mean(1, keepdim=True)
    return (brightness.square().mean() + HUE_EMPHASIS * (change - brightness).square().mean()) / PIXEL_VARIANCE


def border_distance(network: nn.Module, painted: Tensor, photos: Tensor) -> Tensor:
    """Painting a part of a photo should give that part of the painting. If not, zero padding leaves a frame."""
    part = (slice(0, 2), slice(None), slice(BORDER_INSET, -BORDER_INSET), slice(BORDER_INSET, -BORDER_INSET))
    change = network(photos[part]) - painted[part].detach()
    return functional.avg_pool2d(change, 2).square().mean() / PIXEL_VARIANCE


class Losses(NamedTuple):
    content: Tensor
    layout: Tensor
    texture: Tensor
    strokes: Tensor
    roughness: Tensor


class PerceptualLoss:
    def __init__(self, painting: Tensor) -> None:
        self.extractor = FeatureExtractor().to(painting.device).to(memory_format=torch.channels_last)
        self.levels = [PaintingFeatures(feature_map) for feature_map in self.extractor(painting[None])]

    def __call__(self, painted: Tensor, photos: Tensor) -> Losses:
        roughness = painted.diff(dim=2).square().mean() + painted.diff(dim=3).square().mean()

        # If the strides of the two networks always lined up, StyleNet would learn a checkerboard.
        top, left = random.randint(0, MAX_SHIFT), random.randint(0, MAX_SHIFT)
        height, width = photos.shape[2] - MAX_SHIFT, photos.shape[3] - MAX_SHIFT
        painted, photos = (batch[..., top : top + height, left : left + width] for batch in (painted, photos))

        maps = self.extractor(painted)
        target = self.extractor(photos, CONTENT_LEVEL)[CONTENT_LEVEL]
        textures = [level.texture_distance(ours) for level, ours in zip(self.levels, maps, strict=True)]
        strokes = [self.levels[index].stroke_distance(maps[index]) for index in STROKE_LEVELS]
        return Losses(
            content=self.levels[CONTENT_LEVEL].content_distance(maps[CONTENT_LEVEL], target),
            layout=layout_distance(painted, photos),
            texture=torch.stack(textures).mean(),
            strokes=torch.stack(strokes).mean(),
            roughness=roughness,
        )
