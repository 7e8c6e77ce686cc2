"""Estimates a frame's time on three phones, from the counts of frame_cost.py. docs/devices.md explains the method.

Nothing here has been checked against hardware. Change an assumption only for a better source.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

Figures = dict[str, Any]


@dataclass(frozen=True)
class Phone:
    cores: int
    hertz: float
    lanes: int  # fp32 multiply-adds in a clock, on one core.
    texels: int  # Of up to 64 bits, likewise. A wider one counts as two.
    warp: int
    threads: int  # That a core holds, for each of the compiler's "threads".
    cache_bytes: int
    bytes_per_second: float
    has_slow_highp: bool = False
    has_three_pipes: bool = False


# Mali's lanes, texels, warps and threads are from Arm's performance counter references for each GPU, and so are
# Valhall's three pipes. Arm's best practices say that highp samplers can be half as fast. The cores are those of the
# chips named. Clocks, caches and bandwidths are assumed, and so is every figure of the Adreno.
PHONES = {
    # Amlogic's A311D, as in the Khadas VIM3.
    "mali-g52": Phone(2, 800e6, 24, 2, 8, 384, 128 << 10, 6e9, has_slow_highp=True),
    # MediaTek's Dimensity 700.
    "mali-g57": Phone(2, 950e6, 32, 4, 16, 512, 256 << 10, 10e9, has_slow_highp=True, has_three_pipes=True),
    "adreno-630": Phone(4, 710e6, 128, 4, 64, 64, 128 << 10, 20e9),
}


@dataclass(frozen=True)
class Reading:
    """What the makers do not publish. All of it is assumed, and two readings bracket it."""

    highp_cost: int  # Of a fetch through a highp sampler, where that is slow.
    load_cycles: int  # For a warp to load one vec4.
    wait_cycles: int
    sweeps_memory: bool  # Whether an input that exceeds the cache comes from memory again for each sweep.
    pass_seconds: float  # For each framebuffer.
    draw_seconds: float


READINGS = {"hopeful": Reading(1, 1, 60, False, 15e-6, 1e-6), "wary": Reading(2, 4, 150, True, 50e-6, 5e-6)}

CYCLES_OF_A_SLOT = 2  # For a thread that runs alone. This is assumed too.
SLOWNESS_OF_SPECIALS = 4  # Valhall's pipe for them is a quarter as wide as the others.


def arithmetic_slots(counts: Figures, phone: Phone) -> float:
    if not phone.has_three_pipes:
        return float(counts["slots"] - counts["half_multiply_adds"] / 2)
    conversions = counts["slots"] - sum(counts[key] for key in ("multiply_adds", "specials", "fetches", "loads"))
    return float(max(counts["multiply_adds"], conversions, SLOWNESS_OF_SPECIALS * counts["specials"]))


def bounds(counts: Figures, phone: Phone, reading: Reading) -> dict[str, float]:
    """Return the seconds that each limit alone would give a pass."""
    clocks = phone.cores * phone.hertz
    texel_cost = 2 if counts["texel_bits"] > 64 else 1
    if phone.has_slow_highp and not counts["mediump"]:
        texel_cost *= reading.highp_cost

    # Threads that run together share what they read.
    batches = max(1, counts["fragments"] / (phone.cores * phone.threads * counts["threads"]))
    traffic = counts["read_bytes"] + counts["bytes_written"]
    if reading.sweeps_memory and counts["swept_bytes"] > phone.cache_bytes:
        traffic += counts["swept_bytes"] * (min(counts["sweeps"], batches) - 1)

    cycles = CYCLES_OF_A_SLOT * counts["slots"] + reading.wait_cycles * counts["waits"]
    return {
        "arithmetic": arithmetic_slots(counts, phone) / phone.lanes / clocks,
        "texture": counts["fetches"] * texel_cost / phone.texels / clocks,
        "loads": counts["loads"] * reading.load_cycles / phone.warp / clocks,
        "memory": traffic / phone.bytes_per_second,
        "latency": batches * cycles / counts["fragments"] / phone.hertz,
    }


def milliseconds(passes: list[Figures], phone: Phone, reading: Reading) -> dict[str, float]:
    """Return the time of these passes, by what bounds each. The cost of starting them is under "fixed"."""
    spent: Counter[str] = Counter()
    for counts in passes:
        seconds, name = max((seconds, name) for name, seconds in bounds(counts, phone, reading).items())
        fixed = counts["pages"] * reading.pass_seconds + counts["draws"] * reading.draw_seconds
        spent.update({name: 1000 * seconds, "fixed": 1000 * fixed})
    return dict(spent.most_common())


def estimates(passes: list[Figures], phone: Phone) -> Figures:
    by_reading = {name: milliseconds(passes, phone, reading) for name, reading in READINGS.items()}
    return {name: {"ms": sum(parts.values()), "bound_by": parts} for name, parts in by_reading.items()}
