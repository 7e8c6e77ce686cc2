"""What one frame of a model costs, by a GPU's own compiler.

The JSON has "version": 1, `totals`, `estimates`, and `passes`, each with what the engine's report says of it. With
--textures, it also counts the draws that bring a camera's picture in and take a picture out. For a language model it
counts one token, after a prompt of --prompt tokens.

    slots, vertex_slots       Issue slots, and the vertex shader's part of them. A slot can do one fp32 multiply-add. It
                              is a tuple on the Mali-G31 and G52, and an instruction on the others. On Adreno, repeats
                              and nops count too, and the preamble does not. The Mali-T860's code cannot be read.
    fetches, loads            Instructions that read a texture, and that read a uniform block or other memory.
    fragments, waits          A pass's fragments, and how often they wait for a fetch or a load.
    multiply_adds, specials   The slots of two of Valhall's pipes. half_multiply_adds are Adreno's in fp16.
    bytes_written             The fragments times the bytes of their targets. Each blended draw counts again.
    uncounted_loops           Loops whose turns the plan does not give, as in a custom layer. They count as one turn.
    registers, threads        What the compiler says of the fragment shader. Adreno's threads follow from its registers.
    spilling_programs         How many of the whole run's programs spill registers to memory, a prompt's included.
    blend_shader_warnings     How often Mali's driver said that it blends with a shader. Those are not in `slots`.
    gl_errors                 How many faults `gpus.py check` would find.

An instruction counts once for each fragment, or inside a loop once for each turn that the plan gives that loop. Both
sides of a branch count, so the rows of padding that a convolution skips are counted as if it did not.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

from drivers import Gpu
from estimate import PHONES, Figures, estimates
from installation import GpusError
from machine_code import DUMP_VARIABLES, READERS, Code, vertex_slots
from tracing import Draw, Trace, trace

VERTICES_IN_DRAW = 3
PICTURE_BYTES = 4  # Of a pixel in the textures that `bench --textures` reads and writes.
FROM_REPORT = ("name", "op", "shape", "variant", "flops", "pages")
READS = ("read_bytes", "swept_bytes", "sweeps", "texel_bits", "mediump")
SUMMED = ("slots", "vertex_slots", "fetches", "loads", "bytes_written", "draws", "blended_draws", "uncounted_loops")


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
    fragments = sum(draw.fragments for draw in draws)
    work = code.work(loops) * fragments
    in_vertices = len(draws) * VERTICES_IN_DRAW * sum(program.vertex.values())
    return {kind: round(count) for kind, count in vars(work).items()} | {
        "slots": round(work.slots + in_vertices),
        "vertex_slots": in_vertices,
        "fragments": fragments,
        "bytes_written": sum(draw.fragments * draw.target_bytes for draw in draws),
        "draws": len(draws),
        "blended_draws": sum(draw.blends for draw in draws),
        "registers": code.registers,
        "threads": code.threads,
        "spills": code.spills,
        "uncounted_loops": 0 if loops else len(code.loop_ends),
    }


def boundary_cost(name: str, program: Program, draws: Sequence[Draw]) -> Figures:
    """The draws that bring a picture in, or take one out. They read about as much as they write."""
    figures = draws_cost(program, draws, [1])
    reads = dict(zip(READS, (figures["bytes_written"], 0, 1, 64, False), strict=True))
    return {"name": name, "pages": 1} | reads | figures


def traced_frame(gpu: Gpu, texelnet: str, arguments: Sequence[str]) -> tuple[Figures, Trace, list[Draw]]:
    """The plan's report, and the draws of the last frame. After a language model's --prompt, that is one token."""
    traced = traced_run(gpu, [texelnet, "bench", *arguments, "--runs", "1", "--warmup", "0", "--json"])
    draws = traced.draws()
    if plan := json.loads(traced.output).get("report"):
        return plan, traced, draws[-plan["totals"]["draws"] :]
    common = [argument for argument in arguments if argument != "--textures"]
    plan = json.loads(traced_run(gpu, [texelnet, "info", *common, "--json"], dumps=False).output)
    return plan, traced, draws[len(draws) // 2 :]


def frame_cost(gpu: Gpu, texelnet: str, arguments: Sequence[str]) -> Figures:
    """The arguments are those that `texelnet info` and `texelnet bench` both take, and perhaps --textures."""
    plan, traced, frame = traced_frame(gpu, texelnet, arguments)
    programs = programs_in(traced, gpu)
    exits = [draw for draw in frame if draw.target_bytes == PICTURE_BYTES]
    entering = len(frame) - len(exits) - plan["totals"]["draws"]

    passes = []
    for program, group in groupby(frame[:entering], lambda draw: draw.program):
        passes.append(boundary_cost("entrance", programs[program], list(group)))
    remaining = iter(frame[entering:])
    for described in plan["passes"]:
        draws = list(islice(remaining, described["draws"]))
        if len(draws) != described["draws"] or len({draw.program for draw in draws}) != 1:
            raise GpusError(f"the draws of {described['name']} are not those that the plan has")
        known = {key: described[key] for key in FROM_REPORT + READS}
        passes.append(known | draws_cost(programs[draws[0].program], draws, described["loops"]))
    passes += [boundary_cost("exit", programs[draw.program], [draw]) for draw in exits]

    ever_used = [programs[number].code() for number in {draw.program for draw in traced.draws()}]
    totals = {key: sum(figures[key] for figures in passes) for key in (*SUMMED, "read_bytes")} | {
        "passes": len(passes),
        "weight_bytes": plan["totals"]["constant_bytes"],
        "programs": len({draw.program for draw in frame}),
        "spilling_programs": sum(code.spills > 0 for code in ever_used),
        "blend_shader_warnings": traced.log.count("Blend shader use"),
        "gl_errors": len(traced.faults()),
    }
    times = {"estimates": estimates(passes, PHONES[gpu.name])} if gpu.name in PHONES else {}
    return {"version": 1, "totals": totals, **times, "passes": passes}


def shader_cost(gpu: Gpu, command: Sequence[str], loops: Sequence[float]) -> Figures:
    """The command draws one fragment, in its last draw."""
    traced = traced_run(gpu, command)
    if faults := traced.faults():
        raise GpusError("\n".join(faults))
    draw = traced.draws()[-1]
    figures = draws_cost(programs_in(traced, gpu)[draw.program], [draw], loops)
    return {"version": 1} | figures | {"slots": figures["slots"] - figures["vertex_slots"]}
