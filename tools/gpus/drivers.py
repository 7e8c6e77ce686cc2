"""The GPUs that can be stood in for, and the environment in which a program finds one."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from installation import install


class Driver(Enum):
    """Mesa's names."""

    MALI = "panfrost"
    ADRENO = "freedreno"
    VIDEOCORE = "v3d"


@dataclass(frozen=True)
class Gpu:
    name: str
    driver: Driver
    identity: Mapping[str, str]  # Variables that tell the stand-in for the kernel which chip to be.


MALI_IDS = {"t860": "860", "g31": "7093", "g52": "7212", "g57": "9093", "g610": "a867"}
ADRENO_IDS = ["307", "530", "618", "630", "660", "740"]
GPUS = {
    gpu.name: gpu
    for gpu in (
        *(Gpu(f"mali-{model}", Driver.MALI, {"PAN_GPU_ID": number}) for model, number in MALI_IDS.items()),
        *(Gpu(f"adreno-{number}", Driver.ADRENO, {"FD_GPU_ID": number}) for number in ADRENO_IDS),
        Gpu("pi4", Driver.VIDEOCORE, {}),
        Gpu("pi5", Driver.VIDEOCORE, {"TEXELNET_GPUS_PI5": "1"}),
    )
}


def environment_for(gpu: Gpu) -> dict[str, str]:
    """Return our own environment, changed so that a program's libEGL is the bridge to this GPU's driver."""
    installed = install()
    libraries = installed.drivers / "usr/lib/aarch64-linux-gnu"
    variables = {
        **gpu.identity,
        "LD_LIBRARY_PATH": f"{libraries}:{installed.drivers}/lib/aarch64-linux-gnu",
        "LD_PRELOAD": f"{libraries}/lib{gpu.driver.value}_noop_drm_shim.so",
        "__EGL_VENDOR_LIBRARY_DIRS": f"{installed.drivers}/usr/share/glvnd/egl_vendor.d",
        "EGL_PLATFORM": "surfaceless",
        "GALLIUM_DRIVER": "none",  # So that nothing falls back to a software rasteriser.
        "MESA_SHADER_CACHE_DISABLE": "true",
    }
    server = ["exec", "qemu-aarch64", "-cpu", "cortex-a53", "-L", str(installed.drivers)]
    for name, value in variables.items():
        server += ["-E", f"{name}={value}"]
    server.append(str(installed.bridge / "server"))

    # With a display, texelnet would fall back to a window on this computer's own driver.
    environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    search_path = ":".join(filter(None, [str(installed.bridge), environment.get("LD_LIBRARY_PATH")]))
    return environment | {"TEXELNET_GPUS_SERVER": shlex.join(server), "LD_LIBRARY_PATH": search_path}
