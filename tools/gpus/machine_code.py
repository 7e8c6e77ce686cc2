"""Reads shaders' machine code from the dumps of Mesa's compilers."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle

from drivers import Driver

# The variables that make each driver dump its code and remark on slow paths.
DUMP_VARIABLES = {
    Driver.MALI: {"BIFROST_MESA_DEBUG": "shaders,novalidate", "PAN_MESA_DEBUG": "perf"},
    Driver.ADRENO: {"IR3_SHADER_DEBUG": "fs,vs", "FD_MESA_DEBUG": "perf,serialc"},
    Driver.VIDEOCORE: {"V3D_DEBUG": "perf,qpu"},
}
SUMMARY = re.compile(
    r"@message MESA_SHADER_FRAGMENT shader: (?P<instructions>\d+) inst.*?(?P<threads>\d+) threads"
    r".*?(?P<spills>\d+):\d+ spills.*"
)
# A tiled GPU runs the vertex shader in two forms: one to sort triangles into tiles, and one to draw them.
VERTEX_SUMMARY = re.compile(
    r"@message MESA_SHADER_(?P<form>POSITION|VARYING|VERTEX|VERTEX_BIN) shader: (?P<slots>\d+) inst"
    r"(?:, (?P<tuples>\d+) tuples)?"
)
ADRENO_VERTEX_SUMMARY = re.compile(r" (B?VERT) shader GLSL\d+ with sha1.*?; B?VERT prog \S+ (\d+) instr", re.DOTALL)


@dataclass(frozen=True)
class Work:
    slots: float = 0
    fetches: float = 0  # Of a texel.
    loads: float = 0  # Of up to a vec4 from a buffer.
    waits: float = 0  # For those to arrive.
    multiply_adds: float = 0  # The slots that go to Valhall's pipe for them.
    specials: float = 0  # Likewise for its pipe for shifts, reciprocals and exponentials.
    half_multiply_adds: float = 0  # Adreno's in fp16.

    def __add__(self, other: "Work") -> "Work":
        return Work(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __mul__(self, times: float) -> "Work":
        return Work(*(count * times for count in vars(self).values()))


# The instructions that count towards each field of Work, in each compiler's notation.
BIFROST_KINDS = {"fetches": r"\+(TEX|VAR_TEX)", "loads": r"\+(LOAD|LD_VAR)", "waits": r"\+(TEX|VAR_TEX|LOAD|LD_VAR)"}
VALHALL_KINDS = {
    "fetches": r"^ *(TEX|VAR_TEX)",
    "loads": r"^ *(LOAD|LD_BUFFER|LD_VAR)",
    "waits": r"\.wait\d",
    "multiply_adds": r"^ *(FMA|FADD|V2F32_TO_V2F16)",
    "specials": r"^ *([LR]SHIFT|IMUL|MUX|FRCP|FRSQ|FEXP|FLOG|FSIN|FCOS|CLZ|POPCOUNT|CLPER)",
}
ADRENO_KINDS = {"fetches": r"\bi?sam[lbm]?\b", "loads": r"\bld[cg]\b", "waits": r"\(sy\)"}


@dataclass
class Code:
    """A fragment shader."""

    spills: int
    threads: int
    registers: int
    instructions: list[Work] = field(default_factory=list)
    loop_ends: dict[int, int] = field(default_factory=dict)  # By the loop's first instruction.

    def add(self, text: str, kinds: dict[str, str], slots: int = 1) -> None:
        counts = {kind: 1 for kind, pattern in kinds.items() if re.search(pattern, text)}
        self.instructions.append(Work(slots, half_multiply_adds=slots * ("mad.f16" in text), **counts))

    def work(self, turns: Sequence[float]) -> Work:
        """Return what one fragment does. `turns` says how often each loop turns in all, in the order of the source.

        A compiler unrolls only the innermost loops, which come last. Where a function is called several times, its
        loops come again.
        """
        times = [1.0] * len(self.instructions)
        for (start, end), count in zip(sorted(self.loop_ends.items()), cycle(turns), strict=False):
            times[start:end] = [count] * (end - start)
        return sum((work * count for work, count in zip(self.instructions, times, strict=True)), Work())


def count_registers(text: str) -> int:
    """Mali's compiler says only whether it needs more than half of them."""
    return len(set(re.findall(r"\br\d+\b", text)))


def read_bifrost(text: str, code: Code) -> None:
    """A slot is a tuple of two instructions, whose second starts with a plus. Branches name a clause."""
    clauses: dict[str, int] = {}
    for line in text.splitlines():
        if label := re.match(r"(clause_\d+):", line):
            clauses[label[1]] = len(code.instructions)
        elif re.match(r"\s+\+\S", line):
            code.add(line, BIFROST_KINDS)
            if (target := re.search(r"clause_\d+", line)) and target[0] in clauses:
                code.loop_ends[clauses[target[0]]] = len(code.instructions)


def read_valhall(text: str, code: Code) -> None:
    """A slot is an instruction. Branches count instructions from the next."""
    for line in text.splitlines():
        if re.match(r" *[A-Z][A-Z0-9_]+\b", line):
            code.add(line, VALHALL_KINDS)
            if back := re.search(r"offset:(-\d+)", line):
                code.loop_ends[len(code.instructions) + int(back[1])] = len(code.instructions)


def read_mali(log: str) -> Iterator[Code]:
    """The machine code is the last thing before a shader's summary. The G31 and G52 are Bifrost."""
    for summary in SUMMARY.finditer(log):
        read, start = (read_bifrost, "clause_0:\nds") if " tuples" in summary[0] else (read_valhall, "\n}")
        text = log[log.rfind(start, 0, summary.start()) : summary.start()]
        code = Code(int(summary["spills"]), int(summary["threads"]), count_registers(text))
        read(text, code)
        yield code


def read_adreno(log: str) -> Iterator[Code]:
    """A slot is an instruction, one of its repeats, or a nop that it carries."""
    for dump in log.replace("MESA: info: ", "").split("Native code for ")[1:]:
        vec4s = re.search(r"; FRAG prog .* (\d+) full", dump)
        if "FRAG shader GLSL" not in dump.partition("\n")[0] or not vec4s:
            continue
        # The driver does not say how many waves fit. This is Mesa's rule for the Adreno 630.
        waves = min(16, 96 // max(int(vec4s[1]), 1) * 2)
        # The preamble, which `shpe` ends, runs once for the whole draw.
        text = dump.partition("; FRAG")[0].rpartition("shpe")[2]
        code = Code(len(re.findall(r"\bstp\.", text)), waves, 4 * int(vec4s[1]))
        labels: dict[str, int] = {}
        for numbered_line in text.splitlines()[1:]:
            line = re.sub(r"^\s*:?\d*:\d+:\d+\[\w+\] ", "", numbered_line).strip()
            if label := re.match(r"(l\d+):", line):
                labels[label[1]] = len(code.instructions)
            elif line and line[0] not in ";@" and line != "SIMD0":
                slots = 1 + sum(map(int, re.findall(r"\((?:rpt|nop)(\d)\)", line)))
                code.add(line, ADRENO_KINDS, slots)
                if (target := re.search(r"#(l\d+)", line)) and target[1] in labels:
                    code.loop_ends[labels[target[1]]] = len(code.instructions)
        yield code


def read_videocore(log: str) -> Iterator[Code]:
    """A slot is an instruction. The compiler dumps every strategy that it tries, and sums up the one that it keeps."""
    instruction_bytes = 8
    delay_slots = 3  # These instructions after a branch run before it is taken.
    for summary in SUMMARY.finditer(log):
        dumps = log[: summary.start()].split(" QPU:")[1:]
        attempts = [re.findall(r"^0x[0-9a-f]{16} (.*)", dump, re.MULTILINE) for dump in dumps]
        kept = [lines for lines in attempts if len(lines) == int(summary["instructions"])][-1]
        registers = int(summary[0].partition(" max-temps")[0].rpartition(" ")[2])
        code = Code(int(summary["spills"]), int(summary["threads"]), registers)
        for position, line in enumerate(kept):
            # A uniform block is read a float at a time, unless the threads differ in what they read.
            loads = bool(re.search(r"\btmuau?,", line)) + ("ldunifa" in line) / 4
            code.instructions.append(Work(1, bool(re.search(r"\btmus(f|lod|cm)?,", line)), loads))
            if back := re.match(r"bu?\S*\s+(-\d+)", line):
                end = position + 1 + delay_slots
                code.loop_ends[end + int(back[1]) // instruction_bytes] = end
        yield code


def vertex_slots(log: str) -> dict[str, int]:
    """Return the slots of each form of a vertex shader. It has no loop."""
    slots = {found["form"]: found["tuples"] or found["slots"] for found in VERTEX_SUMMARY.finditer(log)}
    return {form: int(count) for form, count in (slots | dict(ADRENO_VERTEX_SUMMARY.findall(log))).items()}


READERS: dict[Driver, Callable[[str], Iterator[Code]]] = {
    Driver.MALI: read_mali,
    Driver.ADRENO: read_adreno,
    Driver.VIDEOCORE: read_videocore,
}
