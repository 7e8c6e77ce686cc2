"""What one frame of a model costs, by a GPU's own compiler. docs/gpus.md says what each figure means."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from drivers import Gpu
from installation import GpusError
from machine_code import DUMP_VARIABLES, READERS, Code, vertex_slots
from tracing import Draw, Trace, trace

Figures = dict[str, Any]

VERTICES_IN_DRAW = 3


@dataclass
class Program:
    fragment: Code | None = None
    vertex: dict[str, int] = field(default_factory=dict)

    def code(self) -> Code:
        if self.fragment is None or not self.fragment.instructions:
            raise GpusError("cannot read the machine code of this GPU's compiler")
        return self.fragment


def programs_in(traced: Trace, gpu: Gpu) -> dict[int, Program]:
    programs: dict[int, Program] = defaultdict(Program)
    for number, dump in traced.dumps():
        program = programs[number]
        program.vertex |= vertex_slots(dump)
        for code in READERS[gpu.driver](dump):
            # A draw may compile its program again, and that is the code that runs. Much smaller code is a blend shader.
            if program.fragment is None or 2 * len(code.instructions) > len(program.fragment.instructions):
                program.fragment = code
    return programs


def traced_run(gpu: Gpu, command: Sequence[str], dumps: bool = True) -> Trace:
    traced = trace(gpu, command, DUMP_VARIABLES[gpu.driver] if dumps else None)
    if traced.status != 0:
        raise GpusError(f"{command[0]} failed:\n{traced.last_words()}")
    return traced


def draws_cost(program: Program, draws: Sequence[Draw], loops: Sequence[float]) -> Figures:
    code = program.code()
    work = code.work(loops) * sum(draw.fragments for draw in draws)
    in_vertices = len(draws) * VERTICES_IN_DRAW * sum(program.vertex.values())
    return {
        "slots": round(work.slots + in_vertices),
        "vertex_slots": in_vertices,
        "fetches": round(work.fetches),
        "loads": round(work.loads),
        "bytes_written": sum(draw.fragments * draw.target_bytes for draw in draws),
        "draws": len(draws),
        "blended_draws": sum(draw.blends for draw in draws),
        "registers": code.registers,
        "threads": code.threads,
        "spills": code.spills,
        "uncounted_loops": 0 if loops else len(code.loop_ends),
    }


def frame_cost(gpu: Gpu, texelnet: str, arguments: Sequence[str]) -> Figures:
    """The arguments are those that `texelnet info` and `texelnet bench` both take."""
    plan = json.loads(traced_run(gpu, [texelnet, "info", *arguments, "--json"], dumps=False).output)
    traced = traced_run(gpu, [texelnet, "bench", *arguments, "--runs", "1", "--warmup", "0"])
    programs = programs_in(traced, gpu)
    frame = traced.draws()[-plan["totals"]["draws"] :]

    passes = []
    remaining = iter(frame)
    for described in plan["passes"]:
        draws = list(islice(remaining, described["draws"]))
        if len(draws) != described["draws"] or len({draw.program for draw in draws}) != 1:
            raise GpusError(f"the draws of {described['name']} are not those that the plan has")
        names = {key: described[key] for key in ("name", "op", "shape", "variant", "flops")}
        passes.append(names | draws_cost(programs[draws[0].program], draws, described["loops"]))

    summed = ("slots", "vertex_slots", "fetches", "loads", "bytes_written", "draws", "blended_draws", "uncounted_loops")
    used = [programs[number].code() for number in {draw.program for draw in frame}]
    totals = {key: sum(figures[key] for figures in passes) for key in summed} | {
        "weight_bytes": plan["totals"]["constant_bytes"],
        "programs": len(used),
        "spilling_programs": sum(code.spills > 0 for code in used),
        "blend_shader_warnings": traced.log.count("Blend shader use"),
        "gl_errors": len(traced.faults()),
    }
    return {"version": 1, "totals": totals, "passes": passes}


def shader_cost(gpu: Gpu, command: Sequence[str], loops: Sequence[float]) -> Figures:
    """The command draws one fragment, in its last draw."""
    traced = traced_run(gpu, command)
    if faults := traced.faults():
        raise GpusError("\n".join(faults))
    draw = traced.draws()[-1]
    figures = draws_cost(programs_in(traced, gpu)[draw.program], [draw], loops)
    return {"version": 1} | figures | {"slots": figures["slots"] - figures["vertex_slots"]}
