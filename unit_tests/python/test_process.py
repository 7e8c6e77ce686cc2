"""Threads, terminals, forks and the interpreter's exit."""

import ast
import os
import pty
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from small_networks import doubling, network_of, random

import texelnet as tn

PRELUDE = """
import numpy as np, os, sys, threading, texelnet as tn
network = tn.Network()
network.output("y", network.input("x", [None]).then(tn.Relu()))
"""


def run_python(code, wrapper=(), **streams):
    command = [*wrapper, sys.executable, "-c", PRELUDE + code]
    return subprocess.run(command, text=True, timeout=300, check=False, **streams)


@pytest.mark.parametrize("engines", [1, 3])
def test_threads_share_engines_and_a_context(engines):
    context = tn.Context.headless()
    shared = [tn.Engine(doubling((None,)), context=context, sizes_kept=2) for _ in range(engines)]

    def doubled(number):
        return shared[number % engines].run(np.full(1 + number % 4, number))["y"].tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(doubled, range(60))) == [[2 * number] * (1 + number % 4) for number in range(60)]


def test_another_thread_runs_during_a_frame():
    engine = tn.Engine(network_of(lambda x: x.then(tn.Conv(random(16, 16, 3, 3))), (1, 16, 64, 64)))
    x = random(1, 16, 64, 64)
    may_start, has_run = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_start.wait() and has_run.set())
    other.start()

    # From here on the other thread gets the GIL only if a call lets go of it.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        may_start.set()
        assert any(engine.run(x) and has_run.is_set() for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize(
    "code",
    [
        "engine = tn.Engine(network); engine.submit(np.ones(3))",
        "held = []; held.append(tn.Engine(network, progress=lambda done: held)); held[0].run(np.ones(3))",
        """
engine, started = tn.Engine(network), threading.Event()
def spin():
    for size in range(1, 10**9):
        engine.run(np.ones(size))
        started.set()
threading.Thread(target=spin, daemon=True).start()
started.wait()
""",
    ],
    ids=["a frame in flight", "a cycle", "a busy daemon thread"],
)
def test_the_interpreter_exits_cleanly(code):
    result = run_python(code, capture_output=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_forked_child_gets_an_error_where_the_driver_would_hang():
    code = """
engine = tn.Engine(network, shapes={"x": [1]})
if os.fork() == 0:
    try:
        engine.run(np.ones(1))
    except tn.Error as error:
        sys.exit(str(error))
os.wait()
print(engine.run(np.ones(1))["y"])
"""
    result = run_python(code, capture_output=True)
    assert "spawn" in result.stderr
    assert result.stdout == "[1.]\n"


def test_a_child_that_is_forked_during_a_run_gets_that_error_too():
    code = """
import signal, warnings
warnings.simplefilter("ignore")
engine, started, forked = tn.Engine(network), threading.Event(), threading.Event()
def spin():
    while not forked.is_set():
        engine.run(np.ones(1 << 20))
        started.set()
# This thread gets the GIL back only when the other lets go of it, inside a frame.
sys.setswitchinterval(1000)
threading.Thread(target=spin).start()
started.wait()
if os.fork() == 0:
    signal.alarm(60)
    for call in (engine.run, engine.submit, engine.verify):
        try:
            call(np.ones(1))
        except tn.Error as error:
            print(error)
    engine.close()
    sys.exit()
forked.set()
sys.exit(os.wait()[1])
"""
    result = run_python(code, capture_output=True)
    assert (result.returncode, result.stdout.count("spawn")) == (0, 3)


def test_a_glx_context_is_adopted_and_named_where_it_is_in_the_way():
    code = """
import moderngl
headless = tn.Engine(network)
gl = moderngl.create_context(standalone=True, require=410, libgl="libGL.so.1", libx11="libX11.so.6")
print(tn.Engine(network, context=tn.Context.current()).run(np.ones(1))["y"])
headless.run(np.ones(1))
"""
    result = run_python(code, ["xvfb-run", "--auto-servernum"], capture_output=True)
    assert "[1.]" in result.stdout
    assert "a GLX context is current" in result.stdout + result.stderr


@pytest.mark.parametrize("progress", [True, False])
def test_a_terminal_shows_progress(progress):
    screen, terminal = pty.openpty()
    run_python(f"tn.Engine(network, progress={progress}).run(np.ones(1)); print('.', file=sys.stderr)", stderr=terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(terminal)
    os.close(screen)
    assert ("100%" in shown) == progress
    assert shown.split("\r\033[K")[-1] == ".\r\n"


def test_the_package_holds_the_program():
    result = subprocess.run([sys.executable, "-m", "texelnet", "--version"], capture_output=True, text=True, check=True)
    assert tn.__version__ in result.stdout


def test_the_stubs_name_all_that_is_compiled():
    package = Path(tn.__file__).parent
    assert (package / "py.typed").exists()
    stubs = ast.parse((package / "_native.pyi").read_text())
    classes = [node for node in stubs.body if isinstance(node, ast.ClassDef)]
    for stub, compiled in [(stubs, tn._native), *((node, getattr(tn._native, node.name)) for node in classes)]:
        declared = {node.name for node in stub.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
        callables = {name for name in vars(compiled) if name[0] != "_" and callable(getattr(compiled, name))}
        assert declared - {"__init__"} == callables
