#!/usr/bin/env python3
"""Compile the C++ examples in Markdown pages, and check their relative links. Paths start at the project's root.

A page's `cpp` blocks are read in order as one program, so a block may use what an earlier one declared. Functions,
types and preprocessor lines that start at the margin stay outside; the rest becomes the body of one function.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?![a-z]+:)([^)#\s]*)(?:#([^)\s]+))?\)")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
ONE_LINE_DEFINITION = re.compile(r"#|namespace \w+ =")
DEFINITION = re.compile(
    r"(struct|class) .*\{$|(?!(if|for|while|try|else|do|switch)\b)\w[\w:<>,*& ]* \w+\([^=]*\) (try )?\{$"
)
PRELUDE = ["#include <cstdio>", "#include <texelnet/texelnet.hpp>", "namespace tn = texelnet;"]


def program(page: Path, text: str) -> str | None:
    outside: list[str] = []
    body: list[str] = []
    for block in BLOCK.finditer(text):
        if block[1] != "cpp":
            continue
        defining = False
        for number, line in enumerate(block[2].splitlines(), start=text.count("\n", 0, block.start()) + 2):
            defining = defining or bool(DEFINITION.match(line))
            (outside if defining or ONE_LINE_DEFINITION.match(line) else body).append(
                f'#line {number} "{page}"\n{line}'
            )
            defining = defining and line not in ("}", "};")
    return "\n".join([*PRELUDE, *outside, "void example() {", *body, "}"]) if outside or body else None


def anchors_in(page: Path) -> set[str]:
    """As GitHub names the headings."""
    headings = HEADING.findall(BLOCK.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def problems(page: Path) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    for target, anchor in LINK.findall(BLOCK.sub("", text)):
        path = page.parent / target if target else page
        if not path.exists() or (anchor and anchor not in anchors_in(path)):
            yield f"{page}: the link to {target}#{anchor} leads nowhere"
    if source := program(page, text):
        command = ["c++", "-std=c++20", "-fsyntax-only", "-Iengine/include", "-Isamples", "-x", "c++", "-"]
        result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            yield result.stderr


def main() -> None:
    results = [list(problems(Path(name))) for name in sys.argv[1:]]
    failed = ["\n".join(found) for found in results if found]
    print(*failed, f"{len(results) - len(failed)} passed, {len(failed)} failed", sep="\n")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
