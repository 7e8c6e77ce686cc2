"""Deploying and measuring on each kind of device, with the stand-in program."""

import csv
import html
import signal
from pathlib import Path
from shlex import quote

import pytest

from devicebench.errors import DeviceError
from devicebench.remote import hottest, parse_measurement
from lab import AWKWARD, Json, Lab, is_running, wait_until


def test_results_record_where_they_came_from(lab: Lab, fleet: list[Json]) -> None:
    (lab.root / "sensor").write_text("48500\n")
    fleet[1]["thermometer"] = str(lab.root / "sensor")
    lab.run("all")
    results = {result["device"]: result for result in lab.results()}
    assert results["board"]["temperature_after"] == {"celsius": 48.5, "sensor": "thermometer"}
    assert results["phone"]["temperature_before"]
    assert results["phone"]["system"].startswith("Stand-in phone, Android 14, Linux")
    assert results["here"]["measurement"]["added_later"] == {"a": 1}
    facts = [(row["renderer"], row["driver"], row["commit"], row["figures"]["fps"]) for row in lab.report()["rows"]]
    assert facts == [("Stand-in GPU", "OpenGL ES 3.0 stand-in 1.0", "abc123", 100)] * 3


def test_only_a_changed_or_damaged_bundle_is_sent(lab: Lab, fleet: list[Json]) -> None:
    plugin = lab.root / "ready/lib/texelnet/plugin.so"
    plugin.parent.mkdir(parents=True)
    plugin.touch()
    lab.run("package")
    assert lab.run("deploy").count("sent and verified") == 3
    lab.run("package")
    assert lab.run("deploy").count("not sent") == 3
    assert (lab.root / "phones/phone/log").read_text().count("push") == 1

    (lab.root / "board/bundle/models/net/model.onnx").write_text("damaged")
    assert "board: device failed: models/net/model.onnx is missing or has the wrong" in lab.run("run", status=1)
    assert "board: bundle sent" in lab.run("deploy")

    plugin.unlink()
    lab.run("package")
    assert lab.run("deploy").count("sent and verified") == 3
    assert not (lab.root / "board/bundle/lib/texelnet/plugin.so").exists()


def test_a_bundle_damaged_on_the_way_is_not_run(lab: Lab) -> None:
    lab.experiment["devices"] = [lab.phone("phone")]
    (lab.root / "phones/phone/bad-cable").touch()
    assert "bin/texelnet is missing or has the wrong checksum" in lab.run("all", status=1)
    assert lab.results() == []


def test_a_folder_with_other_files_is_left_alone(lab: Lab, fleet: list[Json]) -> None:
    for device in fleet:
        Path(device["folder"], "cache").mkdir(parents=True)
        Path(device["folder"], "cache/precious").touch()
    assert lab.run("all", status=1).count("holds files that devicebench did not put there") == 3
    for device in fleet:
        assert [path.name for path in Path(device["folder"]).rglob("*")] == ["cache", "precious"]


def test_links_out_of_the_folder_are_not_followed(lab: Lab, fleet: list[Json]) -> None:
    precious = lab.root / "elsewhere/precious"
    precious.parent.mkdir()
    precious.write_text("kept")
    for device in fleet:
        Path(device["folder"]).mkdir(parents=True)
        Path(device["folder"], ".devicebench").touch()
        Path(device["folder"], "bundle").symlink_to(precious.parent)
        Path(device["folder"], "bundle.tar").symlink_to(precious)
    lab.run("all")
    assert [path.read_text() for path in precious.parent.iterdir()] == ["kept"]


def test_awkward_names_stay_plain_text(lab: Lab, fleet: list[Json]) -> None:
    for device in fleet:
        device["name"] = AWKWARD + device["name"]
        device["folder"] += AWKWARD
        device["env"] = {"NOTE": AWKWARD}
    model = lab.model(AWKWARD, f'[ "$NOTE" = {quote(AWKWARD)} ] && [ "$5" = "$NOTE" ] || exit 9')
    lab.experiment |= {"name": AWKWARD, "matrix": {"backend": AWKWARD}, "models": [model | {"data": [model["path"]]}]}
    lab.experiment["builds"][0]["name"] = "../" + AWKWARD
    assert f"{AWKWARD}board: {AWKWARD}" in lab.run("all")
    assert not list(lab.root.rglob("oops"))
    assert all(Path(device["folder"], "bundle").is_dir() for device in fleet)

    with (lab.output / "report.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["device"], row["model"], row["median_ms"]) for row in csv.DictReader(file)]
    assert rows == [(f"'{device['name']}", f"'{AWKWARD}", "10.0") for device in fleet]
    page = (lab.output / "report.html").read_text()
    assert "<i>" not in page
    assert f"<h1>{AWKWARD}</h1>" in html.unescape(page)


def test_other_devices_go_on_when_some_fail_or_hang(lab: Lab, board: Json) -> None:
    frozen = lab.phone("frozen") | {"connect_timeout": 1}
    (lab.root / "phones/frozen/frozen").touch()
    absent = {"name": "absent", "kind": "adb", "serial": "absent"}
    locked_out = board | {"identity": board["identity"].replace("user_key", "host_key")}
    lab.experiment["devices"] = [frozen, absent, locked_out, lab.local("here")]
    lab.run("all", status=1)
    report = lab.report()
    assert [row["status"] for row in report["rows"]] == ["hung", "failed", "failed", "ok"]
    assert [device["status"] for device in report["devices"]] == ["hung", "failed", "failed", "ok"]
    page = html.unescape((lab.output / "report.html").read_text())
    assert all(cause in page for cause in ("no answer within 1 s", "device 'absent' not found", "Permission denied"))


def test_a_device_that_is_lost_midway_is_given_up(lab: Lab) -> None:
    phone = lab.root / "phones/phone"
    lab.experiment["devices"] = [lab.phone("phone")]
    lab.experiment["models"] = [lab.model("first", f"/bin/mv {phone} {phone}-gone; PATH=/bin"), lab.model("second")]
    lab.run("all", status=1)
    assert [row["status"] for row in lab.report()["rows"]] == ["ok", "failed"]
    assert [result["model"] for result in lab.results()] == ["first"]


def test_devices_work_at_the_same_time(lab: Lab, fleet: list[Json]) -> None:
    for device in fleet:
        device["env"] = {"ME": device["name"]}
    arrived = " && ".join(f"[ -e {lab.root}/at-{device['name']} ]" for device in fleet)
    lab.experiment["models"] = [lab.model("meeting", f"touch {lab.root}/at-$ME; until {arrived}; do sleep 0.1; done")]
    lab.experiment["timeout"] = 120
    lab.run("all")
    assert len(lab.results()) == 3


def test_a_hung_program_is_marked(lab: Lab, fleet: list[Json]) -> None:
    lab.experiment |= {"models": [lab.model("stuck", "exec sleep 600")], "timeout": 1, "repeats": 3}
    lab.run("all", status=1)
    assert [result["status"] for result in lab.results()] == ["hung"] * len(fleet)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_no_program_outlives_an_interruption(lab: Lab, fleet: list[Json], how: signal.Signals) -> None:
    pids = lab.root / "pids"
    pids.touch()
    lab.experiment["models"] = [lab.model("stuck", f"echo $$ >> {pids}; exec sleep 600")]
    process = lab.start("all")
    wait_until(lambda: len(pids.read_text().split()) == len(fleet))
    assert "another devicebench is at work" in lab.run("run", status=2)
    process.send_signal(how)
    process.communicate()
    wait_until(lambda: not any(is_running(int(pid)) for pid in pids.read_text().split()))
    assert lab.results() == []


def test_implausible_temperatures_are_ignored() -> None:
    reading = hottest(["41000 cpu0", "52500 gpu top", "-273000 cpu1", "4200000 cpu2", "cpu3", ""])
    assert reading and (reading.celsius, reading.sensor) == (52.5, "gpu top")
    assert hottest(["0 cpu0", "battery"]) is None


@pytest.mark.parametrize(("output", "message"), [("{oh dear", "printed no JSON"), ('{"version": 2}', "version")])
def test_unknown_output_is_a_failure(output: str, message: str) -> None:
    with pytest.raises(DeviceError, match=message):
        parse_measurement(output)
