"""Real CMake on a tiny project, whose build makes the stand-in program."""

import subprocess
import tarfile

from lab import TESTS, Json, Lab, install

CMAKE_LISTS = """
cmake_minimum_required(VERSION 3.21)
project(tiny NONE)
file(WRITE ${CMAKE_BINARY_DIR}/lib/libtexelnet.so.0.1 "${FROM_TOOLCHAIN},${ANDROID_ABI},${ANDROID_PLATFORM},${MINE}")
file(CREATE_LINK libtexelnet.so.0.1 ${CMAKE_BINARY_DIR}/lib/libtexelnet.so.0 SYMBOLIC)
file(WRITE ${CMAKE_BINARY_DIR}/lib/texelnet/plugin.so "")
add_custom_target(program ALL ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/texelnet bin/texelnet)
"""


def build_and_run(lab: Lab, build: Json) -> tarfile.TarFile:
    install(TESTS / "stand_in_texelnet.sh", lab.root / "the source/texelnet")
    (lab.root / "the source/CMakeLists.txt").write_text(CMAKE_LISTS)
    lab.experiment["builds"] = [{"name": "it", "source": "the source"} | build]
    lab.experiment["devices"] = [lab.phone("phone")]
    lab.run("all")
    return tarfile.open(lab.output / "bundles/it.tar")


def library_of(archive: tarfile.TarFile) -> bytes:
    library = archive.extractfile("lib/libtexelnet.so.0")
    assert library
    return library.read()


def test_host_build_bundles_libraries_and_records_the_commit(lab: Lab) -> None:
    git = ["git", "-C", str(lab.root), "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    (lab.root / "libextra.so").touch()
    (lab.root / "weights.bin").touch()
    lab.experiment["models"][0]["data"] = ["weights.bin"]
    with build_and_run(lab, {"kind": "host", "options": {"MINE": "a b"}, "libraries": ["libextra.so"]}) as archive:
        assert library_of(archive) == b",,,a b"
        assert {"lib/texelnet/plugin.so", "lib/libextra.so", "models/net/weights.bin"} < set(archive.getnames())
    assert lab.results()[0]["commit"] == subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:12]


def test_toolchain_file(lab: Lab) -> None:
    (lab.root / "arm.cmake").write_text("set(FROM_TOOLCHAIN arm)")
    with build_and_run(lab, {"kind": "toolchain", "file": "arm.cmake"}) as archive:
        assert library_of(archive) == b"arm,,,"


def test_android_build_uses_the_ndk_and_bundles_its_runtime(lab: Lab) -> None:
    toolchain = lab.root / "ndk/build/cmake/android.toolchain.cmake"
    toolchain.parent.mkdir(parents=True)
    toolchain.write_text("set(FROM_TOOLCHAIN ndk)")
    sysroot = lab.root / "ndk/toolchains/llvm/prebuilt/linux-x86_64/sysroot"
    install(toolchain, sysroot / "usr/lib/aarch64-linux-android/libc++_shared.so")
    with build_and_run(lab, {"kind": "android", "ndk": "ndk", "api": 29}) as archive:
        assert library_of(archive) == b"ndk,arm64-v8a,android-29,"
        assert "lib/libc++_shared.so" in archive.getnames()


def test_a_failed_build_is_named(lab: Lab) -> None:
    lab.experiment["builds"] = [{"name": "it", "kind": "host", "source": "nowhere"}]
    assert "build 'it' failed" in lab.run("build", status=2)


def test_a_missing_model_is_named_and_the_old_bundle_survives(lab: Lab) -> None:
    lab.run("package")
    before = (lab.output / "bundles/ready.tar").read_bytes()
    lab.experiment["models"].append({"path": "absent.onnx"})
    assert "models[1].path: expected a file" in lab.run("package", status=2)
    assert (lab.output / "bundles/ready.tar").read_bytes() == before
