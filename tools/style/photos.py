"""Reads pictures, and makes an endless supply of training crops from a handful of photos."""

import math
import random
from pathlib import Path

import skimage.data
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torchvision.transforms.v2 import functional as transforms

# Public-domain and CC0 photos inside the scikit-image package, and how often each is drawn.
SCIKIT_IMAGE_PHOTOS = {"astronaut": 5, "coffee": 3, "chelsea": 2, "rocket": 3, "camera": 3, "brick": 1, "grass": 1}

# The longer side that the user's photos are scaled to, so that a crop shows objects and not just grain.
PHOTO_SIZE = 640


def read_picture(path: Path) -> Image.Image:
    """The picture as a viewer shows it: upright, with transparency over white."""
    try:
        with Image.open(path) as file:
            picture = ImageOps.exif_transpose(file)
    except OSError as error:
        raise OSError(f"cannot read {path}: {error.strerror or error}") from error
    if picture.mode == "I;16":  # Pillow's conversion would clip 16-bit grey, not scale it.
        picture = picture.point(lambda value: value / 257)
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")


def to_tensor(picture: Image.Image) -> Tensor:
    pixels: Tensor = transforms.pil_to_tensor(picture)
    return pixels / 255


def to_picture(tensor: Tensor) -> Image.Image:
    return Image.fromarray((tensor * 255).round().byte().permute(1, 2, 0).cpu().numpy())


def with_longer_side(picture: Image.Image, length: int) -> Image.Image:
    scale = length / max(picture.size)
    width, height = (max(1, round(side * scale)) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS)


def default_photos() -> list[Image.Image]:
    photos = []
    for name, share in SCIKIT_IMAGE_PHOTOS.items():
        photos += [Image.fromarray(getattr(skimage.data, name)()).convert("RGB")] * share
    return photos


def picture_files(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in {".jpg", ".jpeg", ".png"})
    if not paths:
        raise FileNotFoundError(f"{folder} holds no JPEG or PNG file")
    return paths


def photos_in(folder: Path) -> list[Image.Image]:
    return [with_longer_side(read_picture(path), PHOTO_SIZE) for path in picture_files(folder)]


def random_crop(photo: Image.Image, size: int) -> Tensor:
    side = min(size * math.exp(random.uniform(-0.3, 0.9)), *photo.size)
    left, top = random.uniform(0, photo.width - side), random.uniform(0, photo.height - side)
    box = (left, top, min(left + side, photo.width), min(top + side, photo.height))
    crop = photo.resize((size, size), Image.Resampling.BICUBIC, box)
    if random.random() < 0.5:
        crop = crop.transpose(random.choice(list(Image.Transpose)))
    return to_tensor(crop)


def random_colours(crop: Tensor) -> Tensor:
    """So few photos lack most colours: green leaves, blue or burnt-out skies."""
    if random.random() < 0.5:
        crop = crop[torch.randperm(3)]
    gamma = math.exp(random.uniform(-0.9, 0.3))
    gain = random.uniform(0.85, 1.25) * torch.empty(3, 1, 1).uniform_(0.88, 1.12)
    return (crop**gamma * gain).clamp(0, 1)


def random_batch(photos: list[Image.Image], count: int, size: int) -> Tensor:
    crops = [random_colours(random_crop(random.choice(photos), size)) for _ in range(count)]
    return torch.stack(crops).contiguous(memory_format=torch.channels_last)
