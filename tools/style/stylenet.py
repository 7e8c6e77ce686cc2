"""StyleNet, the small image-to-image network that texelnet's `stylenet` sample runs."""

import copy
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

# The kernel size of the first and last convolution names the variant, and sets its depth.
RESIDUAL_BLOCKS = {3: 2, 9: 5}

# Two stride-2 convolutions and two upsamples give back the input's size only if this divides it.
SIZE_MULTIPLE = 4


class NormalisedConv(nn.Sequential):
    """A convolution and a batch norm. It trains much faster than the single convolution that it folds into."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__(conv, nn.BatchNorm2d(conv.out_channels, momentum=0.02))

    def folded(self) -> nn.Conv2d:
        conv, norm = self
        assert isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
        return fuse_conv_bn_eval(conv, norm)


def convolution(inputs: int, outputs: int, kernel: int, *, stride: int = 1, batch_norm: bool = False) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2)
    return NormalisedConv(conv) if batch_norm else conv


class ResidualBlock(nn.Module):
    def __init__(self, channels: int, *, batch_norm: bool) -> None:
        super().__init__()
        self.conv1 = convolution(channels, channels, 3, batch_norm=batch_norm)
        self.conv2 = convolution(channels, channels, 3, batch_norm=batch_norm)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.conv2(torch.relu(self.conv1(x)))
        return x + change


class StyleNet(nn.Module):
    """Maps RGB pictures (NCHW, 0 to 1) to paintings of them. Attribute names are the names in the weights file."""

    def __init__(self, kernel: int, *, batch_norm: bool = False) -> None:
        super().__init__()
        self.kernel = kernel
        self.block_names = [f"res{number + 1}" for number in range(RESIDUAL_BLOCKS[kernel])]
        self.conv1 = convolution(3, 12, kernel, batch_norm=batch_norm)
        self.conv2 = convolution(12, 20, 3, stride=2, batch_norm=batch_norm)
        self.conv3 = convolution(20, 40, 3, stride=2, batch_norm=batch_norm)
        for name in self.block_names:
            self.add_module(name, ResidualBlock(40, batch_norm=batch_norm))
        self.conv4 = convolution(40, 20, 3, batch_norm=batch_norm)
        self.conv5 = convolution(20, 12, 3, batch_norm=batch_norm)
        self.conv6 = convolution(12, 3, kernel)

    def forward(self, image: Tensor) -> Tensor:
        x = torch.relu(self.conv1(image))
        x = torch.relu(self.conv2(x))
        x = torch.relu(self.conv3(x))
        for name in self.block_names:
            x = self.get_submodule(name)(x)
        x = torch.relu(self.conv4(x))
        x = torch.relu(self.conv5(functional.interpolate(x, scale_factor=2, mode="nearest")))
        return torch.sigmoid(self.conv6(functional.interpolate(x, scale_factor=2, mode="nearest")))

    def folded(self) -> "StyleNet":
        """A copy for inference, with each batch norm folded into its convolution."""
        network = copy.deepcopy(self).eval()
        for name, module in list(network.named_modules()):
            if isinstance(module, NormalisedConv):
                network.set_submodule(name, module.folded())
        return network


def load_stylenet(path: Path) -> StyleNet:
    """Reads a safetensors file of either variant."""
    weights = load_file(path)
    network = StyleNet(kernel=weights["conv1.weight"].shape[-1])
    network.load_state_dict(weights)
    return network.eval()
