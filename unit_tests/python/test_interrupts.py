"""Ctrl-C, wherever in a call it comes, leaves an engine whose frames give their own results."""

import inspect
import itertools
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from small_networks import network_of

import texelnet as tn

PACKAGE = str(Path(tn.__file__).parent)


def is_interrupted(work, calls):
    """Raises KeyboardInterrupt in `work` once the package has begun or ended this many calls, as a signal would."""
    countdown = itertools.count(calls, -1)

    def profile(frame, event, _):
        # Python swallows what is raised while it closes a generator.
        is_ours = frame.f_code.co_filename.startswith(PACKAGE) and not frame.f_code.co_flags & inspect.CO_GENERATOR
        if is_ours and event in ("call", "return", "c_return") and next(countdown) == 0:
            raise KeyboardInterrupt

    sys.setprofile(profile)
    try:
        work()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


def grey(level):
    return tn.Source(np.full((2, 2), level, np.uint8), deviation=1 / 255)


def by_run(engine, source):
    return engine.run(source)


def by_wait(engine, source):
    assert engine.submit(source)
    return engine.wait()


def by_poll(engine, source):
    assert engine.submit(source)
    while (outputs := engine.poll()) is None:
        pass
    return outputs


@pytest.mark.parametrize("frame", [by_run, by_wait, by_poll])
def test_frames_keep_their_results_after_an_interrupt(frame):
    engine = tn.Engine(network_of(lambda x: x.then(tn.Relu()), (1, 1, 2, 2)))
    dark = grey(0)

    def levels(way):
        return [round(way(engine, grey(level))["y"].max()) for level in (10, 20, 30)]

    for calls in range(300):  # Past that, a slow frame is only polled again and again.
        if not is_interrupted(lambda: frame(engine, dark), calls):
            break
        assert levels(by_run) == [10, 20, 30]
        if frame is not by_run:
            with suppress(tn.Error):  # The interrupted frame may have been submitted, and not yet polled.
                assert engine.wait()["y"].max() == 0
        assert levels(frame) == [10, 20, 30]
    assert calls > 10
