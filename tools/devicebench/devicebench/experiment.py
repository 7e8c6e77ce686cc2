"""What an experiment file may say."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, model_validator

from devicebench.files import file_name


def matching(pattern: str, expected: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"expected {expected}")
        return text

    return check


def as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def as_shapes(value: object) -> object:
    if not isinstance(value, str):
        return value
    name, _, sizes = value.rpartition("=")
    if not name:
        raise ValueError("expected an input's name and sizes, such as image=1x3x224x224")
    return {name: sizes}


T = TypeVar("T")
OneOrMore = Annotated[list[T], Field(min_length=1), BeforeValidator(as_list)]
Text = Annotated[str, AfterValidator(matching(r"[^\x00-\x1f\x7f]+", "one line of text"))]
Variable = Annotated[str, AfterValidator(matching(r"[A-Za-z_][A-Za-z0-9_]*", "a name of letters, digits and _"))]
Sizes = Annotated[str, AfterValidator(matching(r"[1-9]\d*(x[1-9]\d*)*", "sizes such as 1x3x224x224"))]
Shapes = Annotated[dict[Text, Sizes], BeforeValidator(as_shapes)]
LocalPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Count = Annotated[int, Field(strict=True, ge=1)]
Seconds = Annotated[float, Field(strict=True, ge=0, le=1e6)]
Timeout = Annotated[float, Field(strict=True, gt=0, le=1e6)]
Format = Literal["json", "csv", "html"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Matrix(Section):
    """Every combination is measured. A setting that is left out is left to texelnet."""

    shape: OneOrMore[Shapes] | None = None
    precision: OneOrMore[Literal["fp16", "fp32"]] | None = None
    backend: OneOrMore[Text] | None = None
    threads: OneOrMore[Count] | None = None
    in_flight: OneOrMore[Count] | None = None
    tune: OneOrMore[StrictBool] | None = None
    textures: OneOrMore[StrictBool] | None = None
    limits: OneOrMore[Literal["device", "es30-min"]] | None = None


class BuildSection(Section):
    name: Text
    libraries: list[LocalPath] = []


class ReadyBuild(BuildSection):
    kind: Literal["ready"]
    directory: LocalPath
    commit: Text | None = None


class CMakeBuild(BuildSection):
    source: LocalPath = Field(default_factory=Path.cwd)
    options: dict[Variable, object] = {}
    jobs: Count | None = None


class HostBuild(CMakeBuild):
    kind: Literal["host"]


class ToolchainBuild(CMakeBuild):
    kind: Literal["toolchain"]
    file: LocalPath


class AndroidBuild(CMakeBuild):
    kind: Literal["android"]
    ndk: LocalPath
    abi: Literal["arm64-v8a", "armeabi-v7a", "x86_64"] = "arm64-v8a"
    api: Count = 26


class DeviceSection(Section):
    name: Text
    build: Text | None = None
    env: dict[Variable, str] = {}
    matrix: Matrix = Matrix()
    timeout: Timeout | None = None
    connect_timeout: Timeout = 30
    thermometer: Text | None = None


class LocalDevice(DeviceSection):
    kind: Literal["local"]
    folder: LocalPath | None = None


class SshDevice(DeviceSection):
    kind: Literal["ssh"]
    host: Annotated[str, AfterValidator(matching(r"[^-\s]\S*", "a host name, or USER@HOST"))]
    port: Annotated[Count, Field(le=65535)] | None = None
    identity: LocalPath | None = None
    config: LocalPath | None = None
    folder: Text = "devicebench"


class AdbDevice(DeviceSection):
    kind: Literal["adb"]
    serial: Text
    folder: Annotated[Text, AfterValidator(matching(r"/.+", "an absolute path"))] = "/data/local/tmp/devicebench"


Build = HostBuild | ToolchainBuild | AndroidBuild | ReadyBuild
Device = LocalDevice | SshDevice | AdbDevice


class Model(Section):
    path: LocalPath
    name: Text = ""
    data: list[LocalPath] = []
    matrix: Matrix = Matrix()

    @model_validator(mode="after")
    def name_after_file(self) -> Self:
        self.name = self.name or self.path.stem
        return self


class Experiment(Section):
    version: Literal[1]
    name: Text
    output: LocalPath | None = None
    builds: Annotated[list[Annotated[Build, Field(discriminator="kind")]], Field(min_length=1)]
    devices: Annotated[list[Annotated[Device, Field(discriminator="kind")]], Field(min_length=1)]
    models: Annotated[list[Model], Field(min_length=1)]
    matrix: Matrix = Matrix()
    repeats: Count = 5
    runs: Count | None = None
    warmup: Annotated[int, Field(strict=True, ge=0)] | None = None
    cooldown: Seconds = 0
    timeout: Timeout = 600
    reports: OneOrMore[Format] = ["json", "csv", "html"]

    @property
    def directory(self) -> Path:
        return self.output or Path.cwd() / "build-devicebench" / file_name(self.name)

    def build_of(self, device: Device) -> Build:
        return next(build for build in self.builds if device.build in (None, build.name))

    def folder_of(self, device: Device) -> str:
        """The device's own folder: absolute, or starting with ./ for the home folder."""
        folder = device.folder or self.directory / "devices" / file_name(device.name)
        path = PurePosixPath(str(folder).removeprefix("~/"))
        return str(path) if path.is_absolute() else f"./{path}"

    @model_validator(mode="after")
    def check_references(self) -> Self:
        require_distinct("builds", "name", [build.name for build in self.builds])
        require_distinct("devices", "name", [device.name for device in self.devices])
        require_distinct("models", "name", [model.name for model in self.models])
        require_distinct("devices", "folder", [(address(device), self.folder_of(device)) for device in self.devices])
        names = [build.name for build in self.builds]
        for index, device in enumerate(self.devices):
            if device.build not in names and (device.build or len(names) > 1):
                raise ValueError(f"devices[{index}].build: expected one of {', '.join(map(repr, names))}")
        return self


def address(device: Device) -> str:
    match device:
        case SshDevice():
            return f"ssh {device.host}" + (f" port {device.port}" if device.port else "")
        case AdbDevice():
            return f"adb {device.serial}"
        case LocalDevice():
            return "local"


def require_distinct(section: str, field: str, values: Sequence[object]) -> None:
    for index, value in enumerate(values):
        if (first := values.index(value)) != index:
            raise ValueError(f"{section}[{index}].{field}: expected another {field} than that of {section}[{first}]")
