"""The layering check refuses what it should."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / "buildutils" / "check_layering.py"


def check(folder, name, line):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(line + "\n")
    return subprocess.run([sys.executable, CHECK, name], cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("line", "allowed_in", "refused_in"),
    [
        ("device.gl().IsTexture(name);", "engine/gl/a.cpp", "engine/runtime/a.cpp"),
        ("gl_.Flush();", "engine/gl/a.cpp", "engine/compiler/a.cpp"),
        ("glFlush();", "engine/gl/a.cpp", "engine/api/a.cpp"),
        ("eglGetError();", "engine/platform/a.cpp", "engine/gl/a.cpp"),
        ('#include "gl/device.hpp"', "engine/runtime/a.cpp", "engine/compiler/a.cpp"),
        ('#include "compiler/compilation.hpp"', "engine/runtime/a.cpp", "engine/layers/a.cpp"),
        ('#include "compiler/compilation.hpp"', "engine/runtime/a.cpp", "engine/player/a.cpp"),
        ('#include "graph/graph.hpp"', "engine/compiler/a.cpp", "engine/player/a.cpp"),
        ('#include "graph/graph.hpp"', "engine/compiler/a.cpp", "engine/plan/a.cpp"),
        ('#include "graph/graph.hpp"', "engine/layers/a.cpp", "engine/ir/a.cpp"),
        ('#include "player/player.hpp"', "engine/api/a.cpp", "engine/backends/a.cpp"),
        ("#include <unistd.h>", "engine/core/system/posix/process.cpp", "engine/core/a.cpp"),
        ("#include <windows.h>", "tools/system/windows/a.cpp", "tools/texelnet/a.cpp"),
        ("#include <sys/stat.h>", "tools/gpus/bridge/a.c", "samples/desktop/a.cpp"),
        ('std::getenv("A");', "engine/core/system/posix/a.cpp", "engine/backends/a.cpp"),
        ("int a;", "engine/api/a.cpp", "engine/a.cpp"),
    ],
)
def test_a_line_belongs_in_its_folder(tmp_path, line, allowed_in, refused_in):
    assert check(tmp_path, allowed_in, line).returncode == 0
    refusal = check(tmp_path, refused_in, line)
    assert refusal.returncode == 1
    assert refused_in in refusal.stdout
