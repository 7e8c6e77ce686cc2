"""Runs a program with the bridge's trace on, and reads it. bridge/trace.h has the format."""

import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from drivers import Gpu, environment_for

# Some drivers compile at the first draw. If that fails they can only print, and drop the draw.
# "export failed" is no fault: the stand-in for the kernel cannot make the file behind a fence.
DRIVER_FAILURE = re.compile(
    r"^(MESA: error: (?!export failed).*|.*(?:[Ff]ailed to compile|compile failed).*)$", re.MULTILINE
)
FAULT = re.compile(r"^@fault (.*)$", re.MULTILINE)
LINK_OR_DRAW = re.compile(r"^@(?:link|draw) (\d+).*$", re.MULTILINE)


@dataclass(frozen=True)
class Draw:
    program: int
    fragments: int
    blends: int
    target_bytes: int  # That each fragment writes.


@dataclass(frozen=True)
class Trace:
    status: int
    output: str
    log: str  # The standard error of both the program and the driver.

    def draws(self) -> list[Draw]:
        return [Draw(*map(int, numbers.split())) for numbers in re.findall(r"^@draw (.*)$", self.log, re.MULTILINE)]

    def links(self) -> int:
        return self.log.count("\n@link ")

    def faults(self) -> list[str]:
        return FAULT.findall(self.log) + [f"driver error: {line}" for line in DRIVER_FAILURE.findall(self.log)]

    def dumps(self) -> Iterator[tuple[int, str]]:
        """Yield the program of each link and draw, with what the driver printed from then until the next."""
        parts = LINK_OR_DRAW.split(self.log)[1:]
        for program, text in zip(parts[::2], parts[1::2], strict=True):
            yield int(program), text

    def last_words(self) -> str:
        lines = [line for line in self.log.splitlines() if line and not line.startswith("@")]
        return "\n".join(lines[-12:])


def trace(gpu: Gpu, command: Sequence[str], variables: Mapping[str, str] | None = None) -> Trace:
    environment = {**environment_for(gpu), **(variables or {}), "TEXELNET_GPUS_TRACE": "1"}
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
    return Trace(ran.returncode, ran.stdout, ran.stderr)
