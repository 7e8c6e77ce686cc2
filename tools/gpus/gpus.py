#!/usr/bin/env python3
"""Run a program on Mesa's real driver for a GPU that is not there. See docs/devices.md.

Shaders are compiled and draws are encoded, but nothing executes: results are garbage, and times mean nothing.

Debian builds these drivers only for Arm, so they run under QEMU, and the program runs natively. bridge/ joins the two:
its client is a libEGL that sends each call down a socket, and its server makes them, with drm-shim for a kernel.
"""

import argparse
import json
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

from drivers import GPUS, Gpu, environment_for
from frame_cost import frame_cost, shader_cost
from installation import GpusError
from tracing import trace


def run(gpu: Gpu, command: list[str]) -> None:
    """Run a program, such as: build/bin/texelnet info MODEL"""
    os.execvpe(command[0], command, environment_for(gpu))


def check(gpu: Gpu, command: list[str]) -> None:
    """Run a program that draws, and fail on a link error, a GL error or an incomplete framebuffer"""
    traced = trace(gpu, command)
    print(traced.output, end="")
    problems = [fault + (f" ({count} times)" if count > 1 else "") for fault, count in Counter(traced.faults()).items()]
    if traced.status != 0:
        problems.append(f"{command[0]} ended with status {traced.status}:\n{traced.last_words()}")
    if problems:
        raise GpusError("\n".join(problems))
    if not traced.draws():
        raise GpusError("nothing was drawn, and some drivers compile a shader only then")
    print(f"gpus: {traced.links()} programs and {len(traced.draws())} draws, with no fault", file=sys.stderr)


def cost(gpu: Gpu, command: list[str]) -> None:
    """Print what a frame and each pass cost, as JSON. Give: build/bin/texelnet MODEL [OPTION...]"""
    print(json.dumps(frame_cost(gpu, command[0], command[1:])))


def shader(gpu: Gpu, file: Path, turns: list[float]) -> None:
    """Print what one fragment of a fragment shader costs, as JSON"""
    if not file.is_file():
        raise GpusError(f"there is no file called {file}")
    command = [sys.executable, str(Path(__file__).with_name("draw_shader.py")), str(file)]
    print(json.dumps(shader_cost(gpu, command, turns)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(required=True)
    for action in (run, check, cost, shader):
        options = actions.add_parser(action.__name__, help=action.__doc__, description=action.__doc__)
        options.add_argument("gpu", choices=GPUS, metavar="GPU", help=", ".join(GPUS))
        options.set_defaults(action=action)
        if action is shader:
            options.add_argument("file", type=Path, metavar="FILE")
            options.add_argument("turns", type=float, nargs="*", metavar="TURNS", help="of each loop in all, in order")
        else:
            options.add_argument("program", metavar="PROGRAM")
            options.add_argument("arguments", nargs=argparse.REMAINDER, metavar="ARGUMENT").required = False
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    try:
        if given.action is shader:
            shader(GPUS[given.gpu], given.file, given.turns)
        elif shutil.which(given.program) is None:
            raise GpusError(f"there is no program called {given.program}")
        else:
            given.action(GPUS[given.gpu], [given.program, *given.arguments])
    except (GpusError, OSError) as error:
        sys.exit(f"gpus: {error}")


if __name__ == "__main__":
    main()
