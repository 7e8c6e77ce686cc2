"""What devicebench does on a device, in scripts that dash, and Android's mksh and toybox, can all run."""

import hashlib
import json
import re
import shlex
from pathlib import Path
from shlex import quote
from threading import Event

from pydantic import ValidationError

from devicebench.bundle import CHECKSUM_LIST, Bundle
from devicebench.errors import DeviceError, first_problem
from devicebench.experiment import Device
from devicebench.results import Measurement, Temperature
from devicebench.transports import execute, transport_of

MARKER = ".devicebench"
SLOWEST_BYTES_PER_SECOND = 200_000


class Remote:
    """A device. All that is written or deleted there is inside `folder`."""

    def __init__(self, device: Device, folder: str, stop: Event) -> None:
        self.device = device
        self.folder = folder
        self.stop = stop
        self.transport = transport_of(device)

    def shell(self, script: str, timeout: float | None = None) -> str:
        return execute(self.transport.shell(script), timeout or self.device.connect_timeout, self.stop)

    def ask(self, script: str, timeout: float | None = None) -> list[str]:
        """The lines that `script` gives to `say`, without whatever else a login prints."""
        output = self.shell(f'say() {{ printf "\\ndevicebench:%s\\n" "$*"; }}; {script}', timeout)
        return [line.strip() for line in re.findall(r"^devicebench:(.*)$", output, re.MULTILINE)]

    def describe(self) -> str:
        answers = self.ask(
            "if command -v getprop > /dev/null; then "
            'say "$(getprop ro.product.model)"; say "Android $(getprop ro.build.version.release)"; '
            'else say "$(uname -n)"; say "$(cat /proc/device-tree/model 2> /dev/null | tr -d "\\000")"; fi; '
            'say "$(uname -srm)"'
        )
        return ", ".join(filter(None, answers))

    def temperature(self) -> Temperature | None:
        if self.device.thermometer:
            return hottest(self.ask(f'say "$(cat {quote(self.device.thermometer)})" thermometer'))
        zones = self.ask(
            'for zone in /sys/class/thermal/thermal_zone*; do say "$(cat $zone/temp)" "$(cat $zone/type)"; done; '
            "say \"$(dumpsys battery | sed -n 's/^ *temperature: \\([0-9]*\\).*/\\100/p')\" battery"
        )
        # Phones also list voltages and alarm levels as thermal zones.
        chips = [zone for zone in zones if re.search(r"cpu|gpu|soc.thermal|pkg|tsens", zone, re.IGNORECASE)]
        return hottest(chips) or hottest(zones[-1:]) or hottest(zones)

    def differences(self, bundle: Bundle, timeout: float) -> list[str]:
        """The bundle's files whose checksums, computed on the device, are wrong."""
        # The list is checked too, so that a bundle with a file too many differs.
        expected = bundle.checksums | {CHECKSUM_LIST: hashlib.sha256(bundle.checksum_list().encode()).hexdigest()}
        answers = self.ask(
            "command -v sha256sum > /dev/null || { echo 'the device has no sha256sum' >&2; exit 1; }; "
            f"cd {quote(self.folder + '/bundle')} || exit 0; "
            f'for file in {shlex.join(expected)}; do say "$(sha256sum < "$file")"; done',
            timeout,
        )
        found = {name: answer[:64] for name, answer in zip(expected, answers, strict=False)}
        return [name for name, digest in expected.items() if found.get(name) != digest]

    def verify(self, bundle: Bundle, archive: Path) -> None:
        if wrong := self.differences(bundle, self.transfer_timeout(archive)):
            raise DeviceError(f"{wrong[0]} is missing or has the wrong checksum; run `devicebench deploy`")

    def deploy(self, bundle: Bundle, archive: Path) -> bool:
        """Returns whether the bundle had to be sent."""
        self.claim_folder()
        timeout = self.transfer_timeout(archive)
        if not self.differences(bundle, timeout):
            return False
        enter = f"cd {quote(self.folder)}"
        self.shell(f"{enter} && rm -rf bundle bundle.tar cache && mkdir bundle cache")
        execute(self.transport.push(archive, f"{self.folder}/bundle.tar"), timeout, self.stop)
        self.shell(f"{enter} && tar -xomf bundle.tar -C bundle && rm bundle.tar", timeout)
        self.verify(bundle, archive)
        return True

    def claim_folder(self) -> None:
        """Only a new or empty folder may become ours, so that a slip in its name costs nobody's files."""
        folder = quote(self.folder)
        self.shell(
            f"mkdir -p {folder} && cd {folder} && files=$(ls -A) || exit; "
            f'if [ -f {MARKER} ] || [ -z "$files" ]; then touch {MARKER}; '
            f"else printf '%s holds files that devicebench did not put there; name another' {folder} >&2; exit 1; fi"
        )

    def transfer_timeout(self, archive: Path) -> float:
        return self.device.connect_timeout + archive.stat().st_size // SLOWEST_BYTES_PER_SECOND

    def measure(self, command: list[str], timeout: float) -> Measurement:
        exports = "".join(f"export {name}={quote(value)}; " for name, value in self.device.env.items())
        # Our input ends when the connection does. The watcher then kills the program, which would otherwise
        # outlive a time-out or an interruption and slow the next measurement.
        script = (
            f"cd {quote(self.folder)} || exit; {exports}"
            'export LD_LIBRARY_PATH="bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"; '
            f"exec 3<&0; {shlex.join(command)} < /dev/null & program=$!; "
            "(read line <&3; kill -9 $program) > /dev/null 2>&1 & watcher=$!; "
            "wait $program; status=$?; kill $watcher; exit $status"
        )
        return parse_measurement(self.shell(script, timeout))


def hottest(readings: list[str]) -> Temperature | None:
    """Each reading is thousandths of a degree, then the sensor's name."""
    matches = filter(None, (re.fullmatch(r"(\d+) (.+)", reading) for reading in readings))
    plausible = [Temperature(celsius=int(m[1]) / 1000, sensor=m[2]) for m in matches if 1000 <= int(m[1]) <= 150_000]
    return max(plausible, key=lambda reading: reading.celsius, default=None)


def parse_measurement(output: str) -> Measurement:
    """Skips what a login or a driver prints around the JSON."""
    for start in re.finditer(r"^\{", output, re.MULTILINE):
        try:
            return Measurement.model_validate(json.JSONDecoder().raw_decode(output, start.start())[0])
        except json.JSONDecodeError:
            continue
        except ValidationError as error:
            raise DeviceError(f"unexpected JSON from texelnet bench: {first_problem(error)}") from None
    raise DeviceError(f"texelnet bench printed no JSON: {output[-200:]!r}")
