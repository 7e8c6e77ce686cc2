"""The journal of results: a line of JSON for each, written as it arrives."""

import os
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from devicebench.cases import Settings
from devicebench.errors import DeviceError, Error, HangError, first_problem
from devicebench.files import Stored

Status = Literal["ok", "failed", "hung"]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


def status_of(error: DeviceError) -> Status:
    return "hung" if isinstance(error, HangError) else "failed"


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Measurement(BaseModel):
    """The output of `texelnet bench --json`. Fields that are not listed here are kept."""

    model_config = ConfigDict(extra="allow")

    version: Literal[1]
    fps: Positive
    median_ms: Positive
    min_ms: float
    p90_ms: float
    first_frame_ms: Positive
    draws: int
    texture_bytes: int
    peak_rss_bytes: int
    renderer: str = ""
    vendor: str = ""
    gl_version: str = ""
    software: bool = False


class Temperature(BaseModel):
    celsius: float
    sensor: str


class Record(Stored):
    time: datetime = Field(default_factory=now)
    device: str
    system: str = ""
    status: Status = "ok"
    error: str = ""


class DeviceState(Record):
    """A device was ready, or was given up."""

    kind: Literal["device"] = "device"


class Result(Record):
    """One start of `texelnet bench`."""

    kind: Literal["result"] = "result"
    key: str
    model: str
    settings: Settings
    repeat: int
    commit: str
    temperature_before: Temperature | None = None
    temperature_after: Temperature | None = None
    measurement: Measurement | None = None


LINE = TypeAdapter[DeviceState | Result](Annotated[DeviceState | Result, Field(discriminator="kind")])


class Journal:
    """Any thread may call. A later record replaces an earlier one of the same thing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = Lock()
        self.states: dict[str, DeviceState] = {}
        self.results: dict[tuple[str, int], Result] = {}
        content = path.read_bytes() if path.exists() else b""
        self.length = content.rfind(b"\n") + 1  # a crash may have cut the last line short
        for number, line in enumerate(content[: self.length].splitlines(), start=1):
            try:
                if line.strip():
                    self.remember(LINE.validate_json(line))
            except ValidationError as error:
                raise Error(
                    f"{path}:{number}: not a version 1 result ({first_problem(error)}); --fresh starts a new file"
                ) from None

    def remember(self, record: DeviceState | Result) -> None:
        if isinstance(record, Result):
            self.results[record.key, record.repeat] = record
        else:
            self.states[record.device] = record

    def add(self, record: DeviceState | Result) -> None:
        line = record.model_dump_json().encode() + b"\n"
        with self.lock, self.path.open("ab") as file:
            file.truncate(self.length)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
            self.length += len(line)
            self.remember(record)

    def has_measured(self, key: str, repeat: int) -> bool:
        result = self.results.get((key, repeat))
        return result is not None and result.status == "ok"


def set_aside(path: Path) -> Path:
    """Renames a journal to the first free name of results.1.jsonl, results.2.jsonl and so on."""
    names = (path.with_suffix(f".{number}.jsonl") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
