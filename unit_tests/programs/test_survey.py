"""`texelnet survey`, on a sound driver and on faulty ones."""

import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

import pytest
from onnx_models import PROGRAM, texelnet

NETWORKS = ["StyleNet-9", "MobileNetV2", "ResNet-50"]

# Enough time for a busy machine, so that no step is passed over.
WHOLE_QUICK_FORM = ["--quick", "--seconds", "3000"]

# Stands between the program and the driver. The macros choose its faults, and count in draws.
FAULTY_DRIVER = """
#include <GLES3/gl32.h>
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

static void* real(const char* name) { return ((void* (*)(const char*))dlsym(RTLD_NEXT, "eglGetProcAddress"))(name); }

static int draws;
static GLenum error;

static void draw_arrays(GLenum mode, GLint first, GLsizei count) {
  ++draws;
  if (draws == CRASH_AT) raise(SIGKILL);
  if (draws >= FULL_FROM) error = GL_OUT_OF_MEMORY;
  if (draws == RESET_AT || draws >= DEAD_FROM) error = GL_CONTEXT_LOST;
  ((PFNGLDRAWARRAYSPROC)real("glDrawArrays"))(mode, first, count);
}

static GLenum get_error(void) {
  const GLenum pending = error;
  error = GL_NO_ERROR;
  return pending ? pending : ((PFNGLGETERRORPROC)real("glGetError"))();
}

static void viewport(GLint x, GLint y, GLsizei width, GLsizei height) {
  ((PFNGLVIEWPORTPROC)real("glViewport"))(x, y, width, height > 1 ? height - MISSING_ROWS : height);
}

void* eglGetProcAddress(const char* name) {
  if (strcmp(name, "glDrawArrays") == 0) return draw_arrays;
  if (strcmp(name, "glGetError") == 0) return get_error;
  if (strcmp(name, "glViewport") == 0) return viewport;
  return real(name);
}
"""
NEVER = 2**30
NO_FAULTS = {"CRASH_AT": NEVER, "RESET_AT": NEVER, "DEAD_FROM": NEVER, "FULL_FROM": NEVER, "MISSING_ROWS": 0}


def survey_with_faults(folder: Path, status: int, **faults: int) -> tuple[str, Any]:
    """Gives the verdict and the report."""
    driver, report = folder / "driver.so", folder / "report.json"
    macros = [f"-D{name}={value}" for name, value in (NO_FAULTS | faults).items()]
    compiler = ["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", *macros, "-o", str(driver), "-x", "c", "-"]
    subprocess.run(compiler, input=FAULTY_DRIVER, text=True, check=True)
    command = [str(PROGRAM), "survey", "-o", str(report), *WHOLE_QUICK_FORM]
    environment = os.environ | {"LD_PRELOAD": str(driver)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout, json.loads(report.read_text())


@pytest.fixture(scope="module")
def sound(tmp_path_factory: pytest.TempPathFactory) -> tuple[str, Any]:
    report = tmp_path_factory.mktemp("survey") / "report.json"
    return texelnet("survey", "-o", report, *WHOLE_QUICK_FORM).stdout, json.loads(report.read_text())


def test_a_sound_driver_passes_every_part(sound: tuple[str, Any]) -> None:
    verdict, report = sound
    assert verdict.startswith("PASSED")
    assert all(f"{name} at 48 px" in verdict for name in NETWORKS)
    assert (report["version"], report["passed"], report["running"], report["failures"]) == (1, True, None, [])
    assert report["device"].items() <= json.loads(texelnet("info", "--json").stdout).items()
    assert all(part["run"] == part["steps"] > 0 for part in report["parts"])
    cases = sum(part["steps"] for part in report["parts"] if part["name"].startswith("conformance"))
    assert report["conformance"] == {"passed": cases, "declined": []}


def test_each_network_has_its_error_and_its_layers_times(sound: tuple[str, Any]) -> None:
    networks = sound[1]["networks"]
    plans = [(name, "default") for name in NETWORKS] + [("StyleNet-9", "hinted")]
    assert [(network["name"], network["plan"]) for network in networks] == plans
    for network in networks:
        assert network["error"] > 0, "fp16 cannot give the reference's result exactly"
        assert len(network["layers"]) == network["totals"]["passes"]
        assert all(layer["ms"] > 0 for layer in network["layers"])
    flops = [sum(layer["flops"] for layer in network["layers"]) for network in networks]
    assert flops == [network["totals"]["flops"] for network in networks]
    assert all(sum(layer["op"] == "Conv" for layer in network["layers"]) > 40 for network in networks[1:3])


def test_each_convolution_has_what_a_fit_of_prices_needs(sound: tuple[str, Any]) -> None:
    convolutions = sound[1]["convolutions"]
    assert len({entry["variant"] for entry in convolutions}) >= 3
    for entry in convolutions:
        weights = entry["channels"] ** 2 // entry["groups"] * entry["kernel"] ** 2
        assert entry["flops"] == 2 * weights * entry["size"] ** 2
        assert entry["variant"].startswith(entry["hints"].get("conv.block", ""))
        assert {"ms", "storage", "draws", "blended_draws"} <= entry.keys()


def test_wrong_results_are_caught_and_a_reset_does_not_end_the_survey(tmp_path: Path) -> None:
    verdict, report = survey_with_faults(tmp_path, 1, MISSING_ROWS=1, RESET_AT=3)
    assert verdict.startswith("FAILED")
    assert not report["passed"]
    assert all(part["run"] == part["steps"] for part in report["parts"])
    kinds = [failure["kind"] for failure in report["failures"]]
    assert kinds.count("context_lost") == 1
    wrong = {failure["step"] for failure in report["failures"] if failure["kind"] == "wrong_result"}
    assert any(step.endswith(" in fp16") for step in wrong)
    assert any("conv.block" in step for step in wrong)
    assert {name + how for name in NETWORKS for how in (" with the default plan", ", layer by layer")} <= wrong
    assert not any(network["right"] for network in report["networks"])


def test_running_out_of_memory_is_recorded_for_each_step(tmp_path: Path) -> None:
    _, report = survey_with_faults(tmp_path, 1, FULL_FROM=10)
    assert report["conformance"]["passed"] > 0
    assert {failure["kind"] for failure in report["failures"]} == {"out_of_memory"}
    assert report["failures"][-1]["step"].endswith(" in fp32")


def test_a_device_that_stays_lost_ends_the_survey_with_what_was_found(tmp_path: Path) -> None:
    verdict, report = survey_with_faults(tmp_path, 1, DEAD_FROM=10)
    assert "lost too often" in verdict
    assert "Not run" in verdict
    assert report["conformance"]["passed"] > 0
    assert {failure["kind"] for failure in report["failures"]} == {"context_lost"}


def test_a_crash_leaves_a_report_that_names_its_step(tmp_path: Path) -> None:
    _, report = survey_with_faults(tmp_path, -signal.SIGKILL, CRASH_AT=10)
    assert report["conformance"]["passed"] > 0
    assert report["running"].endswith(" in fp16")
    assert not report["passed"]


def test_steps_beyond_the_time_allowed_are_owned_up_to(tmp_path: Path) -> None:
    command = [str(PROGRAM), "survey", "-o", str(tmp_path / "report.json"), "--quick", "--seconds", "1"]
    assert "Not run" in subprocess.run(command, capture_output=True, text=True, check=False).stdout
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["running"], report["failures"]) == (None, [])


def test_a_report_that_cannot_be_written_is_refused_before_any_work(tmp_path: Path) -> None:
    for path, cause in [(tmp_path / "missing/report.json", "No such file"), (tmp_path, "Is a directory")]:
        result = texelnet("survey", "-o", path, status=1)
        assert f'cannot write "{path}": {cause}' in result.stderr
        assert not result.stdout
    assert "--output is required" in texelnet("survey", status=2).stderr
