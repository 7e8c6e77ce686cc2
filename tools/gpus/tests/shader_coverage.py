"""Tells which of the engine's shader templates went into some generated shaders, from the templates' own text."""

import re
from collections.abc import Iterator
from pathlib import Path

# A template's $name, $list[i] or $(expression).
PLACEHOLDER = re.compile(r"\$(?:\w+(?:\[[^\]]*\])?|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))")


# A shorter text could be in a shader by chance.
SHORTEST_PIECE = 10


def pieces_of(template: str) -> Iterator[str]:
    """Yield the text that a template copies as it is."""
    for raw_line in template.splitlines():
        line = raw_line.split("//")[0].strip()
        if not line.startswith(("@", "#include")):
            yield from PLACEHOLDER.split(line)


def unused_templates(folder: Path, shaders: list[str]) -> list[str]:
    """A template is used if a shader has something of it that no other template has."""
    templates = {path.name: list(pieces_of(path.read_text(encoding="utf-8"))) for path in folder.rglob("*.glsl")}
    if not templates:
        raise FileNotFoundError(f"there is no shader template in {folder}")

    def is_used(name: str) -> bool:
        others = "\n".join(piece for other in templates if other != name for piece in templates[other])
        own = [piece for piece in templates[name] if len(piece) >= SHORTEST_PIECE and piece not in others]
        return any(piece in shader for piece in own for shader in shaders)

    return sorted(name for name in templates if not is_used(name))
