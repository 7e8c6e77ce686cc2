"""Tells which of the engine's shader templates went into some generated shaders, from the templates' own text."""

import re
from collections.abc import Iterator
from pathlib import Path

# A template's $name, $list[i] or $(expression).
PLACEHOLDER = re.compile(r"\$(?:\w+(?:\[[^\]]*\])?|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))")

# A line with less text of its own could be in a shader by chance.
FEWEST_LETTERS = 10


def patterns_of(template: str) -> Iterator[str]:
    """Yield a regular expression for each line of GLSL."""
    for raw_line in template.splitlines():
        line = raw_line.split("//")[0].strip()
        pieces = PLACEHOLDER.split(line)
        if not line.startswith(("@", "#include")) and sum(map(len, pieces)) >= FEWEST_LETTERS:
            yield ".*".join(map(re.escape, pieces))


def unused_templates(folder: Path, shaders: list[str]) -> list[str]:
    """A template is used if a shader has one of the lines that no other template has."""
    templates = {path.name: set(patterns_of(path.read_text(encoding="utf-8"))) for path in folder.rglob("*.glsl")}
    if not templates:
        raise FileNotFoundError(f"there is no shader template in {folder}")
    lines = {line for shader in shaders for line in shader.splitlines()}

    def is_used(name: str) -> bool:
        own = templates[name].difference(*(patterns for other, patterns in templates.items() if other != name))
        return any(re.fullmatch(pattern, line) for pattern in own for line in lines)

    return sorted(name for name in templates if not is_used(name))
