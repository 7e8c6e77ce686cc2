"""Builds texelnet with CMake, and finds what a build has made."""

import os
import shutil
import subprocess
from pathlib import Path

from devicebench.errors import Error
from devicebench.experiment import AndroidBuild, Build, CMakeBuild, Experiment, ReadyBuild, ToolchainBuild
from devicebench.files import file_name, write_text

COMMIT_FILE = "devicebench-commit.txt"
NDK_TRIPLES = {
    "arm64-v8a": "aarch64-linux-android",
    "armeabi-v7a": "arm-linux-androideabi",
    "x86_64": "x86_64-linux-android",
}


def build_directory(experiment: Experiment, build: Build) -> Path:
    if isinstance(build, ReadyBuild):
        return build.directory
    # CMake cannot change a folder's toolchain, so each toolchain gets a folder of its own.
    words = [build.name, *map(str, toolchain_options(build).values())]
    return experiment.directory / "builds" / file_name(" ".join(words))


def toolchain_options(build: CMakeBuild) -> dict[str, object]:
    if isinstance(build, ToolchainBuild):
        return {"CMAKE_TOOLCHAIN_FILE": build.file}
    if isinstance(build, AndroidBuild):
        return {
            "ANDROID_ABI": build.abi,
            "ANDROID_PLATFORM": f"android-{build.api}",
            "ANDROID_STL": "c++_shared",  # exceptions cross from the library into the program
            "CMAKE_TOOLCHAIN_FILE": build.ndk / "build/cmake/android.toolchain.cmake",
        }
    return {}


def build_commands(experiment: Experiment, build: Build) -> list[list[str]]:
    if isinstance(build, ReadyBuild):
        return []
    options = {"CMAKE_BUILD_TYPE": "Release", "BUILD_TESTS": "OFF"} | toolchain_options(build) | build.options
    directory = str(build_directory(experiment, build))
    return [
        ["cmake", "-S", str(build.source), "-B", directory, *(f"-D{name}={value}" for name, value in options.items())],
        ["cmake", "--build", directory, "--parallel", str(build.jobs or os.cpu_count() or 1)],
    ]


def run_build(experiment: Experiment, build: Build) -> None:
    if isinstance(build, ReadyBuild):
        return
    if not shutil.which("cmake"):
        raise Error(f"build {build.name!r} needs cmake, which is not on the PATH")
    commit = git_commit(build.source)
    for command in build_commands(experiment, build):
        if subprocess.run(command, stdin=subprocess.DEVNULL).returncode != 0:
            raise Error(f"build {build.name!r} failed; CMake's output above says why")
    write_text(build_directory(experiment, build) / COMMIT_FILE, commit)


def commit_of(experiment: Experiment, build: Build) -> str:
    directory = build_directory(experiment, build)
    if isinstance(build, ReadyBuild) and build.commit:
        return build.commit
    stamp = directory / COMMIT_FILE
    return stamp.read_text() if stamp.is_file() else git_commit(directory)


def git_commit(directory: Path) -> str:
    if not shutil.which("git"):
        return "unknown"
    command = ["git", "-C", str(directory), "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"


def extra_libraries(build: Build) -> list[Path]:
    if not isinstance(build, AndroidBuild) or build.options.get("ANDROID_STL", "c++_shared") != "c++_shared":
        return build.libraries
    pattern = f"toolchains/llvm/prebuilt/*/sysroot/usr/lib/{NDK_TRIPLES[build.abi]}/libc++_shared.so"
    runtime = next(build.ndk.glob(pattern), None)
    if runtime is None:
        raise Error(f"build {build.name!r}: ndk: expected {build.ndk} to hold {pattern}")
    return [runtime, *build.libraries]
