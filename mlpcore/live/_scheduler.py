"""Schedulers, which advance an explorer's `compute` generator in slices of bounded time."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from math import inf
from threading import Lock, get_ident
from time import perf_counter
from typing import Any

from .._optional import is_installed
from ._interrupts import defer_interrupt
from ._run_history import Change

PLAYBACK_TIMEOUT = 0.002  # seconds, after which a frame of a playing run starts no further step


@cache
def _get_blas_controller() -> Any:
    if not is_installed("threadpoolctl"):  # as in the browser, which has only one thread
        return None
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _limit_blas_threads() -> AbstractContextManager[Any]:
    """Small matrix products are slower on several threads, which also compete with the browser."""
    controller = _get_blas_controller()
    return controller.limit(limits=1) if controller else nullcontext()


class Scheduler:
    """Runs the generator that `start_computation` returns to its end, and restarts it when `is_stale` is set."""

    def __init__(self, start_computation: Callable[[], Iterator[Any]]) -> None:
        self.is_stale = True
        self.step_count = 0
        self.progress: float | None = None
        self._start_computation = start_computation
        self._generator: Iterator[Any] | None = None
        self._lock = Lock()
        self._lock_owner: int | None = None

    @contextmanager
    def acquire_lock(self) -> Iterator[bool]:
        """Exclude other threads, and yield whether this is the outermost acquisition.

        A kernel may handle widget messages on a second thread while a cell runs.
        """
        if self._lock_owner == get_ident():
            yield False
            return
        with self._lock, _limit_blas_threads():
            self._lock_owner = get_ident()
            try:
                yield True
            finally:
                self._lock_owner = None

    def has_pending_work(self) -> bool:
        """Return whether the figure has yet to settle."""
        return self._generator is not None and not self.is_stale

    def settle(self) -> None:
        """Finish the pending work, unless the caller is part of that work or of drawing its frames."""
        if self._lock_owner != get_ident() and self.has_pending_work():
            with self.acquire_lock():
                self.advance(inf)

    def advance(self, timeout: float) -> None:
        """Restart if stale, then continue the computation for about `timeout` seconds at most."""
        deadline = perf_counter() + timeout
        if self.is_stale:
            self._restart()
        with defer_interrupt() as is_interrupted:
            while perf_counter() < deadline and not is_interrupted() and self._resume_generator():
                pass

    def handle_tick(self, timeout: float) -> None:
        """Do the work for one frame that the browser has requested."""
        self.advance(timeout)

    def get_tick_interval(self) -> float | None:
        """Return the seconds until the next tick is due, or None if there is no work."""
        return 0.0 if self.has_pending_work() else None

    def _restart(self) -> None:
        self._generator = self._start_computation()
        self._resume_generator()
        self.is_stale = False

    def _resume_generator(self) -> bool:
        """Run the computation to its next yield. Return False if it has ended."""
        if self._generator is None:
            return False
        try:
            progress = next(self._generator)
        except StopIteration:
            self._generator = None
            self.progress = None
            return False
        except BaseException:
            self.is_stale = True  # The generator is closed, so the next change must restart it.
            raise
        self.progress = progress if isinstance(progress, float) else None
        return True


class PlaybackScheduler(Scheduler):
    """Treats each yield after the first as one step, and takes steps only on request or while playing."""

    def __init__(
        self,
        start_computation: Callable[[], Iterator[Any]],
        get_speed: Callable[[], float],
        apply_change: Callable[[str, Any], None],
    ) -> None:
        super().__init__(start_computation)
        self.is_playing = False
        self.target_step = 0  # A replay is under way while this is above `step_count`.
        self.pending_changes: list[Change] = []
        self._get_speed = get_speed
        self._apply_change = apply_change
        self._last_tick_time = 0.0

    def start_playback(self) -> None:
        """Play from the current step, or from the start if the run has ended."""
        if self._generator is None:
            self.is_stale = True
        self.is_playing = True
        self._last_tick_time = perf_counter()

    def start_replay(self, step_count: int, changes: list[Change]) -> None:
        """Make it pending work to take `step_count` steps from the start, with `changes` on the way."""
        self.advance(0)
        self.target_step = step_count
        self.pending_changes = sorted(
            (c for c in changes if c[0] <= step_count), key=lambda change: change[0]
        )
        self._apply_due_changes()

    def take_steps(self, count: int) -> None:
        """Take `count` steps now or, during a replay, after it."""
        is_replaying = self.has_pending_work()
        self.target_step += count
        if not is_replaying:
            self.advance(inf)

    def has_pending_work(self) -> bool:
        return self.step_count < self.target_step and not self.is_stale

    def advance(self, timeout: float) -> None:
        deadline = perf_counter() + timeout
        if self.is_stale:
            self.step_count = self.target_step = 0
            self.pending_changes = []
            self._restart()
        if not self.has_pending_work():
            return
        with defer_interrupt() as is_interrupted:
            while self.has_pending_work() and perf_counter() < deadline:
                if is_interrupted() or not self._resume_generator():
                    self.is_playing = False
                    self.target_step = self.step_count
                    self.pending_changes = []
                    break
                self.step_count += 1
                self._apply_due_changes()
        is_replaying = self.has_pending_work()
        self.progress = self.step_count / self.target_step if is_replaying else None

    def handle_tick(self, timeout: float) -> None:
        if self.has_pending_work():
            self.advance(timeout)
        elif self.is_playing:
            now = perf_counter()
            elapsed = min(now - self._last_tick_time, 0.1)
            self._last_tick_time = now
            self.target_step += max(1, round(elapsed * self._get_speed()))
            self.advance(PLAYBACK_TIMEOUT)
            self.target_step = self.step_count  # A run that cannot keep up goes slower.
            self.progress = None

    def get_tick_interval(self) -> float | None:
        if self.is_playing and not self.is_stale and not self.has_pending_work():
            return 1 / self._get_speed()
        return super().get_tick_interval()

    def _apply_due_changes(self) -> None:
        while self.pending_changes and self.pending_changes[0][0] <= self.step_count:
            _, name, value = self.pending_changes.pop(0)
            self._apply_change(name, value)
