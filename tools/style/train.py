#!/usr/bin/env python3
"""Trains StyleNet to paint photos in the style of one painting, for as long as you allow."""

import argparse
import math
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor, nn

import photos
from export import save_onnx, save_safetensors
from perceptual_loss import Losses, PerceptualLoss, border_distance
from stylenet import RESIDUAL_BLOCKS, SIZE_MULTIPLE, StyleNet, load_stylenet

# Fractions of the time budget.
WARM_UP = 0.02
FREEZE_BATCH_NORM = 0.4

BORDER_WEIGHT = 0.4
MIN_SIDE = 64  # Smaller pictures leave the loss too few features to compare.


def at_least(minimum: float) -> Callable[[str], float]:
    """An argparse type for finite numbers, which are whole if `minimum` is an int."""

    def number(text: str) -> float:
        value = type(minimum)(text)
        if not minimum <= value < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {minimum}")
        return value

    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)

    def option(name: str, default: float, meaning: str, minimum: float = 0.0) -> None:
        help_text = f"{meaning} (default: {default})"
        parser.add_argument(name, type=at_least(minimum), default=default, metavar="N", help=help_text)

    parser.add_argument("painting", type=Path, help="a JPEG or PNG file")
    parser.add_argument("output", type=Path, help="NAME.safetensors; NAME.onnx and NAME.preview.jpg go beside it")
    parser.add_argument("-k", "--kernel", type=int, choices=sorted(RESIDUAL_BLOCKS), default=9, help="the variant")
    parser.add_argument("--photos", type=Path, help="a folder of photos to train on (default: scikit-image's)")
    parser.add_argument("--preview", type=Path, help="the photo to preview (default: a training photo)")
    parser.add_argument("--device", default="cpu", help="a PyTorch device (default: cpu)")
    option("--minutes", 30.0, "how long to train", 0.01)
    option("--checkpoint-minutes", 1.0, "how often to write the weights and the preview")
    option("--painting-size", 640, "scale its longer side to this; larger gives larger strokes", MIN_SIDE)
    option("--content-weight", 0.15, "higher keeps more of the photo's detail")
    option("--layout-weight", 0.06, "higher keeps more of the photo's light, shade and hue")
    option("--stroke-weight", 1.5, "higher copies the painting's strokes more literally")
    option("--smoothness-weight", 2.0, "higher removes grain")
    option("--crop-size", 100, f"side of a training crop, a multiple of {SIZE_MULTIPLE}", MIN_SIDE)
    option("--batch-size", 4, "crops per step", 1)
    option("--learning-rate", 0.003, "its peak")
    option("--threads", torch.get_num_threads(), "CPU threads", 1)
    option("--seed", 0, "for the first weights and the crops", 0)

    arguments = parser.parse_args()
    if arguments.output.suffix != ".safetensors":
        parser.error("the output's name must end in .safetensors")
    if not arguments.output.parent.is_dir():
        parser.error(f"there is no folder {arguments.output.parent}")
    for path in (arguments.output, arguments.output.with_suffix(".onnx")):
        if path.exists():
            parser.error(f"{path} exists: remove it, or choose another name")
    if arguments.crop_size % SIZE_MULTIPLE:
        parser.error(f"--crop-size must be a multiple of {SIZE_MULTIPLE}")
    return arguments


def total_loss(losses: Losses, arguments: argparse.Namespace) -> Tensor:
    total: Tensor = (
        losses.texture
        + arguments.stroke_weight * losses.strokes
        + arguments.content_weight * losses.content
        + arguments.layout_weight * losses.layout
        + arguments.smoothness_weight * losses.roughness
    )
    return total


def learning_rate_factor(progress: float) -> float:
    """One cycle: a short ramp up, then half a cosine down to nothing."""
    return min(progress / WARM_UP, (1 + math.cos(math.pi * progress)) / 2)


def save_checkpoint(network: StyleNet, preview: Image.Image, path: Path) -> None:
    save_safetensors(network, path)
    save_onnx(network, path.with_suffix(".onnx"))
    with torch.no_grad():
        painted = load_stylenet(path)(photos.to_tensor(preview)[None])[0]
    photos.to_picture(painted).save(path.with_suffix(".preview.jpg"), quality=92)


def train(arguments: argparse.Namespace) -> None:
    painting = photos.with_longer_side(photos.read_picture(arguments.painting), arguments.painting_size)
    if min(painting.size) < MIN_SIDE:
        sys.exit(f"train.py: {arguments.painting} is under {MIN_SIDE} pixels across once scaled; raise --painting-size")
    training_photos = photos.photos_in(arguments.photos) if arguments.photos else photos.default_photos()
    preview = photos.read_picture(arguments.preview) if arguments.preview else training_photos[0]
    preview = photos.with_longer_side(preview, photos.PHOTO_SIZE)

    perceptual_loss = PerceptualLoss(photos.to_tensor(painting).to(arguments.device))
    network = StyleNet(arguments.kernel, batch_norm=True)
    network.to(arguments.device).to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99), fused=True)

    start = last_checkpoint = time.monotonic()
    steps = 0
    recent: list[Tensor] = []
    while (progress := (time.monotonic() - start) / (60 * arguments.minutes)) < 1:
        # The saved network has fixed statistics, so it must learn to do without those of the batch.
        network.train(progress < FREEZE_BATCH_NORM)
        optimiser.param_groups[0]["lr"] = arguments.learning_rate * learning_rate_factor(progress)

        batch = photos.random_batch(training_photos, arguments.batch_size, arguments.crop_size).to(arguments.device)
        painted = network(batch)
        losses = perceptual_loss(painted, batch)
        loss = total_loss(losses, arguments)
        if not network.training:  # Until then a part of the batch would be normalised differently from the whole.
            loss = loss + BORDER_WEIGHT * border_distance(network, painted, batch)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        optimiser.step()
        steps += 1
        recent.append(torch.stack(losses).detach())

        if time.monotonic() - last_checkpoint > 60 * arguments.checkpoint_minutes:
            means = zip(Losses._fields, torch.stack(recent).mean(0), strict=True)
            print(
                f"{progress:4.0%}  step {steps}", *(f"{name} {mean:.3f}" for name, mean in means), sep="  ", flush=True
            )
            save_checkpoint(network, preview, arguments.output)
            last_checkpoint, recent = time.monotonic(), []

    save_checkpoint(network, preview, arguments.output)
    print(f"Wrote {arguments.output}, .onnx and .preview.jpg after {steps} steps")


def main() -> None:
    arguments = parse_arguments()
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)  # Denormal numbers slow a CPU's arithmetic many times over.
    try:
        train(arguments)
    except OSError as error:
        sys.exit(f"train.py: {error}")
    except KeyboardInterrupt:
        sys.exit("train.py: stopped; the last checkpoint, if there was one, is whole")


if __name__ == "__main__":
    main()
