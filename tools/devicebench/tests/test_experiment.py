from pathlib import Path

import pytest

from devicebench.cases import cases_of
from devicebench.errors import Error
from devicebench.experiment import Experiment
from devicebench.experiment_file import load_experiment
from lab import PROJECT

VALID = """\
version: 1
name: test
builds: [{name: host, kind: host}]
devices: [{name: here, kind: local}]
models: [{path: net.onnx}]
"""


def load(folder: Path, text: str) -> Experiment:
    (folder / "test.yaml").write_text(text)
    return load_experiment(folder / "test.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected the fields version, name"),
        (VALID + "matrix: [", "test.yaml:6: expected"),
        (VALID + "name: again", "test.yaml:6: name: expected it only once"),
        (VALID.replace("version: 1", "version: 2"), "test.yaml:1: version: expected 1, found 2"),
        (VALID + "repeats: 0", "test.yaml:6: repeats: expected greater than or equal to 1, found 0"),
        (VALID + "repeats: yes", "repeats: expected a valid integer"),
        (VALID + "timeout: 5s", "timeout: expected a valid number, found '5s'"),
        (VALID + "repeat: 2", "repeat: unknown field; expected repeats"),
        (VALID + "matrix: {zzz: 2}", "matrix.zzz: unknown field; expected one of shape, precision"),
        (VALID + "matrix: {precision: [fp16, int8]}", "matrix.precision[1]: expected 'fp16' or 'fp32', found 'int8'"),
        (VALID + "matrix: {threads: []}", "matrix.threads: expected at least one entry"),
        (VALID + "matrix: {shape: 1x3x8x8}", "matrix.shape: expected an input's name and sizes"),
        (VALID + "matrix: {shape: [{a: big}]}", "matrix.shape[0].a: expected sizes such as 1x3x224x224"),
        (VALID.replace("local", "usb"), "test.yaml:4: devices[0].kind: expected one of 'local', 'ssh', 'adb'"),
        (VALID.replace("local", "ssh"), "devices[0].host: expected this field"),
        (VALID.replace("local", "ssh, host: -v"), "devices[0].host: expected a host name"),
        (VALID.replace("local", "ssh, host: a, prot: 1"), "devices[0].prot: unknown field; expected port"),
        (VALID.replace("local", "adb, serial: 0123"), "devices[0].serial: expected text (put a number in quotes)"),
        (VALID.replace("local", "local, env: {a;b: c}"), "devices[0].env.a;b: expected a name of letters"),
        (VALID.replace("local", "local, build: arm"), "devices[0].build: expected one of 'host'"),
        (VALID.replace("host}", "host}, {name: b, kind: host}"), "devices[0].build: expected one of 'host', 'b'"),
        (VALID.replace("net.onnx}", "a/net.onnx}, {path: b/net.onnx}"), "models[1].name: expected another name"),
        (
            VALID.replace("local}", "ssh, host: a}, {name: b, kind: ssh, host: a}"),
            "devices[1].folder: expected another",
        ),
    ],
)
def test_a_mistake_names_the_field_and_what_was_expected(tmp_path: Path, text: str, message: str) -> None:
    with pytest.raises(Error) as caught:
        load(tmp_path, text)
    assert message in str(caught.value)


def flags_of(experiment: Experiment) -> list[str]:
    return [" ".join(case.command[4:]) for case in cases_of(experiment, experiment.devices[0])]


def test_a_flag_is_passed_only_when_it_is_set(tmp_path: Path) -> None:
    assert flags_of(load(tmp_path, VALID)) == [""]
    assert flags_of(load(tmp_path, VALID + "matrix: {tune: no, textures: no, limits: device}")) == [""]


def test_every_setting_has_its_flag(tmp_path: Path) -> None:
    settings = """
runs: 7
warmup: 0
matrix: {precision: fp32, backend: "gl:xnnpack", threads: 1, in_flight: 3, tune: yes, textures: yes, limits: es30-min,
         shape: {a: 1x2, b: 3x4}}
"""
    assert flags_of(load(tmp_path, VALID + settings)) == [
        "--runs 7 --warmup 0 --shape a=1x2 --shape b=3x4 --precision fp32 --backend gl:xnnpack --threads 1 "
        "--in-flight 3 --tune --cache cache --textures --limits es30-min"
    ]


def test_models_and_devices_replace_settings_of_the_matrix(tmp_path: Path) -> None:
    text = VALID.replace("onnx", "onnx, matrix: {shape: a=2, threads: 2}").replace(
        "local", "local, matrix: {threads: 8}"
    )
    text += "matrix: {shape: [a=1], precision: [fp16, fp32, fp16], threads: [1, 4]}"
    assert flags_of(load(tmp_path, text)) == [f"--shape a=2 --precision fp{bits} --threads 8" for bits in (16, 32)]


def test_a_file_saved_on_windows_is_read(tmp_path: Path) -> None:
    assert load(tmp_path, "\ufeff" + VALID.replace("\n", "\r\n")) == load(tmp_path, VALID)


def test_the_example_in_the_manual_is_valid(tmp_path: Path) -> None:
    example = (PROJECT / "tools/devicebench/README.md").read_text().split("```yaml\n")[1].split("```")[0]
    experiment = load(tmp_path, example)
    assert {device.kind for device in experiment.devices} == {"local", "ssh", "adb"}
    assert [experiment.folder_of(device) for device in experiment.devices[1:]] == [
        "./devicebench",
        "/data/local/tmp/devicebench",
    ]
