"""A scratch folder in which a test writes an experiment and runs devicebench, as a user would."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

TESTS = Path(__file__).parent
PROJECT = TESTS.parents[2]
AWKWARD = "=a b'c\"d $(touch oops) `touch oops`; & [red] <i>\\ é*"
Json = dict[str, Any]


def install(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)


def program(name: str) -> Path:
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    assert path, f"these tests need {name}; buildutils/checks/devicebench installs it"
    return Path(path)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Lab:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.output = root / "out"
        install(TESTS / "stand_in_texelnet.sh", root / "ready/bin/texelnet")
        install(TESTS / "stand_in_adb.sh", root / "path/adb")
        self.environment = os.environ | {"PATH": f"{root}/path:{os.environ['PATH']}", "PHONES": f"{root}/phones"}
        self.experiment: Json = {
            "version": 1,
            "name": "test",
            "output": "out",
            "builds": [{"name": "ready", "kind": "ready", "directory": "ready", "commit": "abc123"}],
            "devices": [self.local("here")],
            "models": [self.model("net")],
            "repeats": 1,
        }

    def model(self, name: str, script: str = "") -> Json:
        (self.root / f"{name}.onnx").write_text(script + "\n")
        return {"path": f"{name}.onnx"}

    def local(self, name: str) -> Json:
        return {"name": name, "kind": "local", "env": {"CALLS": f"{self.root}/calls"}}

    def phone(self, serial: str) -> Json:
        """A phone with Android's shell and tools, mksh and toybox, and nothing else."""
        tools = self.root / "phones" / serial / "bin"
        tools.mkdir(parents=True)
        (tools / "sh").symlink_to(program("mksh"))
        for name in ("cat", "ls", "mkdir", "printf", "rm", "sed", "sha256sum", "sleep", "tar", "touch", "uname"):
            (tools / name).symlink_to(program("toybox"))
        for name, script in {
            "getprop": "case $1 in ro.product.model) echo Stand-in phone;; ro.build.version.release) echo 14;; esac",
            "dumpsys": "echo '  level: 80'; echo '  temperature: 315'",
        }.items():
            (tools / name).write_text(f"#!/bin/sh\n{script}\n")
            (tools / name).chmod(0o755)
        return {"name": serial, "kind": "adb", "serial": serial, "folder": f"{tools.parent}/data/local/tmp/devicebench"}

    def start(self, *words: str) -> subprocess.Popen[str]:
        (self.root / "test.yaml").write_text(yaml.safe_dump(self.experiment))
        return subprocess.Popen(
            [sys.executable, "-m", "devicebench", *words, "test.yaml"],
            cwd=self.root,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *words: str, status: int = 0) -> str:
        process = self.start(*words)
        output = process.communicate()[0]
        assert process.returncode == status and "Traceback" not in output, output
        return output

    def calls(self) -> list[str]:
        return (self.root / "calls").read_text().splitlines()

    def results(self) -> list[Json]:
        path = self.output / "results.jsonl"
        whole_lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        return [record for record in map(json.loads, whole_lines) if record["kind"] == "result"]

    def report(self) -> Json:
        report: Json = json.loads((self.output / "report.json").read_bytes())
        return report
