"""Helpers for the files that devicebench keeps on this computer."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from devicebench.errors import Error, first_problem


class Stored(BaseModel):
    """A JSON document that a later run reads back."""

    version: Literal[1] = 1

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise Error(f"{path} is not a version 1 {cls.__name__.lower()}: {first_problem(error)}") from None

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json(indent=2) + "\n")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to, which replaces `path` only if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(text.encode())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_name(name: str) -> str:
    """A harmless file name for any text. Different texts get different names."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:40]
    return plain if plain == name else f"{plain or 'x'}-{fingerprint(name)[:8]}"
