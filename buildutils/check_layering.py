#!/usr/bin/env python3
"""Check that each source file includes and calls only what its folder may. Paths start at the project's root."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each folder of engine/ may include, besides itself, core and the public headers.
MAY_INCLUDE = {
    "core": set(),
    "device": set(),
    "graph": set(),
    "ir": {"device"},
    "layers": {"graph", "ir"},
    "formats": {"graph", "layers"},
    "plan": {"device", "ir"},
    "compiler": {"device", "graph", "ir", "layers", "plan"},
    "gl": {"device"},
    "platform": {"gl"},
    "backends": {"graph", "layers"},
    "player": {"ir", "plan", "gl"},
    "runtime": {"graph", "ir", "plan", "compiler", "gl", "backends", "player"},
    "execution": {"graph", "backends", "player", "runtime"},
    "api": {"gl", "platform", "player", "execution"},
}
SYSTEM_FOLDERS = ("engine/core/system", "tools/system")
SYSTEM_RULE = f"only {' and '.join(SYSTEM_FOLDERS)} call the operating system"
PORTABLE = ("engine", "plugins", "samples/desktop", "samples/networks", "tools")
LINUX_ONLY = "tools/gpus"
PUBLIC_API_ONLY = ("samples", "tools", "bindings", "plugins", "templates")

INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)')
# glFoo(), and Foo() through the table of functions: gl().Foo(), gl.Foo() or gl_.Foo().
GL_CALL = re.compile(r"\bgl(\(\)\.|_?\.)?[A-Z]\w*\s*\(|[<\"](GLES\d?|GL|OpenGL)/")
CONTEXT_CALL = re.compile(r"\b(egl[A-Z]|glfw[A-Z]|emscripten_webgl_)\w*\s*\(|[<\"](EGL|GLFW)/")
SYSTEM_HEADER = re.compile(r"(sys|android)/.*|(dirent|dlfcn|fcntl|pthread|unistd|windows)\.h")
SYSTEM_CALL = re.compile(r"\b(getenv|fopen)\s*\(")
TOO_BIG_FOR_THE_WEB = {"filesystem", "fstream", "iostream", "regex", "sstream"}


def must_be_portable(path: Path) -> bool:
    return any(map(path.is_relative_to, PORTABLE)) and not any(map(path.is_relative_to, (*SYSTEM_FOLDERS, LINUX_ONLY)))


def include_problem(path: Path, header: str) -> str | None:
    top, folder = path.parts[0], path.parts[1]
    internal = header.split("/")[0] if header.split("/")[0] in MAY_INCLUDE else None
    if (path.name, header) == ("host_gl.cpp", "platform/egl_setup.hpp"):
        return None  # The program finds its display as the engine does. This header needs nothing of the library.
    if folder in ("texelnet", "models") and header == "core/printable.hpp":
        return None  # And it shows names as the engine's messages do.
    if SYSTEM_HEADER.fullmatch(header) and must_be_portable(path):
        return SYSTEM_RULE
    if top in PUBLIC_API_ONLY:
        return f"{top}/ uses the public API alone" if internal and Path("engine", header).exists() else None
    if top != "engine":
        return None
    if header in TOO_BIG_FOR_THE_WEB:
        return f"<{header}> is too big for the web build"
    if folder == "include":
        is_standard = "/" not in header and header not in ("jni.h", "shaders.hpp")
        return None if is_standard or header.startswith("texelnet/") else "a public header needs only the standard ones"
    if internal and folder in MAY_INCLUDE and internal not in MAY_INCLUDE[folder] | {"core", folder}:
        return f"{folder} may not depend on {internal}"
    return None


def problems(path: Path) -> Iterator[str]:
    folder = path.parts[1] if path.parts[0] == "engine" else None
    if folder and folder not in (*MAY_INCLUDE, "include"):
        yield f"{path}: move it to one of the folders in the table in {Path(__file__).name}"
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        code = line.split("//")[0]
        if (include := INCLUDE.match(code)) and (problem := include_problem(path, include[2])):
            yield f"{path}:{number}: {problem}"
        if folder not in (None, "gl") and GL_CALL.search(code):
            yield f"{path}:{number}: only engine/gl calls GL"
        if folder and must_be_portable(path) and SYSTEM_CALL.search(code):
            yield f"{path}:{number}: {SYSTEM_RULE}"
        if folder not in (None, "platform") and CONTEXT_CALL.search(code):
            yield f"{path}:{number}: only engine/platform makes contexts"


def main() -> None:
    found = [problem for name in sys.argv[1:] for problem in problems(Path(name))]
    print("\n".join(found) or f"{len(sys.argv) - 1} files keep to their layers")
    sys.exit(1 if found else 0)


if __name__ == "__main__":
    main()
