"""The ways to reach a device. Each can run a shell script there and send it a file."""

import os
import signal
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from threading import Event
from typing import IO

from devicebench.errors import DeviceError, HangError
from devicebench.experiment import AdbDevice, Device, LocalDevice, SshDevice


@dataclass(frozen=True)
class Command:
    """A command for this computer, and the file that it reads, if any."""

    words: list[str]
    stdin: Path | None = None


class Transport(ABC):
    @abstractmethod
    def shell(self, script: str) -> Command:
        """The command that runs a POSIX shell script on the device."""

    def push(self, source: Path, destination: str) -> Command:
        """The command that copies a file to the device."""
        return Command(self.shell(f"cat > {quote(destination)}").words, stdin=source)


class Local(Transport):
    def shell(self, script: str) -> Command:
        return Command(["sh", "-c", script])


@dataclass
class Ssh(Transport):
    device: SshDevice

    def shell(self, script: str) -> Command:
        words = ["ssh", "-T", "-o", "BatchMode=yes"]
        for flag, value in (("-F", self.device.config), ("-p", self.device.port), ("-i", self.device.identity)):
            if value:
                words += [flag, str(value)]
        # The login shell may not be a POSIX one.
        return Command([*words, "--", self.device.host, f"sh -c {quote(script)}"])


@dataclass
class Adb(Transport):
    device: AdbDevice

    def shell(self, script: str) -> Command:
        return Command(["adb", "-s", self.device.serial, "shell", "-T", script])

    def push(self, source: Path, destination: str) -> Command:
        return Command(["adb", "-s", self.device.serial, "push", str(source), destination])


def transport_of(device: Device) -> Transport:
    match device:
        case LocalDevice():
            return Local()
        case SshDevice():
            return Ssh(device)
        case AdbDevice():
            return Adb(device)


class StoppedError(Exception):
    """The user has interrupted the experiment."""


def execute(command: Command, timeout: float, stop: Event) -> str:
    """Returns the command's output. With no file to read, its input stays open for as long as we wait for it."""
    # Files, unlike pipes, cannot be held open by a server that the command leaves behind, as adb does.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with open_input(command) as stdin:
            try:
                process = subprocess.Popen(
                    command.words, stdin=stdin, stdout=output, stderr=errors, start_new_session=True
                )
            except OSError as error:
                raise DeviceError(f"cannot start {command.words[0]}: {error.strerror}") from None
        with process:
            try:
                status = wait(process, timeout, stop)
            finally:
                end(process)
        output.seek(0)
        errors.seek(0)
        text, complaint = (file.read().decode(errors="replace").strip() for file in (output, errors))
    if status != 0:
        raise DeviceError(f"exit status {status}: {(complaint or text)[-600:] or 'no message'}")
    return text


def open_input(command: Command) -> AbstractContextManager[IO[bytes] | int]:
    return command.stdin.open("rb") if command.stdin else nullcontext(subprocess.PIPE)


def wait(process: subprocess.Popen[bytes], timeout: float, stop: Event) -> int:
    deadline = time.monotonic() + timeout
    while not stop.is_set():
        with suppress(subprocess.TimeoutExpired):
            return process.wait(0.1)
        if time.monotonic() > deadline:
            raise HangError(f"no answer within {timeout:g} s")
    raise StoppedError


def end(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
