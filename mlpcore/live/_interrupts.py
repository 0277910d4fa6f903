"""Deferral of KeyboardInterrupt to the end of a step, since an exception inside a generator destroys it."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def defer_interrupt() -> Iterator[Callable[[], bool]]:
    """Yield a function that reports a pending interrupt, and raise KeyboardInterrupt on exit if there is one.

    A second interrupt is raised immediately, so that an endless step can still be stopped.
    """
    is_pending = False

    def handle_signal(*_: object) -> None:
        nonlocal is_pending
        if is_pending:
            raise KeyboardInterrupt
        is_pending = True

    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield lambda: False
        return
    signal.signal(signal.SIGINT, handle_signal)
    try:
        yield lambda: is_pending
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if is_pending:
        raise KeyboardInterrupt
