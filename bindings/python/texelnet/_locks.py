"""Locks that a forked child can still take."""

import os
import sys
import threading
import weakref


class Turns:
    """Holds a lock. A forked child gets a new one, since the thread that held the old one is not there to let go."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        _all.add(self)


_all: weakref.WeakSet[Turns] = weakref.WeakSet()


def _renew_locks() -> None:
    for turns in _all:
        turns.lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_locks)
