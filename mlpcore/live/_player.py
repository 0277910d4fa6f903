"""`Player`: an explorer whose computation is a run that can be played, stepped and reset."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from .._validation import check_integer
from ._explorer import Explorer
from ._run_history import Snapshot
from ._scheduler import PlaybackScheduler


class _StepCount:
    """The attribute `steps`: on a class, the step at which it opens; on an instance, the steps taken."""

    def __init__(self, initial_step: int) -> None:
        self.initial_step = initial_step

    def __get__(self, player: Player | None, owner: type) -> int:
        return self.initial_step if player is None else player._scheduler.step_count


class Player(Explorer):
    """An explorer with Play, Step and Reset. Its `compute` yields the initial state, then once after each step.

    The attribute `speed` is in steps per second, and `steps` counts the steps taken. A control declared with
    `restart=False` can change in the middle of a run.

    Parameters
    ----------
    steps : int, optional
        The number of steps to take at once. By default it is the class's own `steps`.
    changes : sequence of (step, name, value)
        Changes to make to controls after that many steps, as the Python button records them.
    hide : iterable of str
        Names of controls and buttons to leave off the screen.
    only : iterable of str, optional
        Names of the only controls and buttons to show.
    **presets
        Initial values of controls.
    """

    speed: float = 60
    steps: Any = _StepCount(0)
    _scheduler: PlaybackScheduler

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.steps = _StepCount(cls.steps)

    def __init__(self, *, steps: int | None = None, hide: Iterable[str] = (), **presets: Any) -> None:
        changes = [] if "changes" in self.controls else list(presets.pop("changes", ()))
        super().__init__(hide=hide, **presets)
        for step, name, value in changes:
            check_integer(step, "The step of a change")
            self._values.validate({name: value})
        with self._scheduler.acquire_lock():
            self._scheduler.start_replay(
                check_integer(type(self).steps if steps is None else steps, "steps"), changes
            )

    @property
    def playing(self) -> bool:
        """Whether the run is playing."""
        return self._scheduler.is_playing

    def play(self) -> None:
        """Start playing, from the beginning if the run has ended."""
        with self._batch_changes():
            self._scheduler.start_playback()

    def pause(self) -> None:
        """Stop playing, and keep the run where it is."""
        with self._batch_changes():
            self._scheduler.is_playing = False

    def step(self, count: int = 1) -> None:
        """Pause, and take some steps.

        Parameters
        ----------
        count : int
            The number of steps.
        """
        with self._batch_changes():
            self._ensure_computed()
            self._scheduler.is_playing = False
            self._scheduler.take_steps(check_integer(count, "steps"))

    def reset(self) -> None:
        """Pause, and return to the start of the run."""
        with self._batch_changes():
            self._scheduler.is_playing = False
            self._scheduler.is_stale = True

    def _batch_changes(self) -> AbstractContextManager[None]:  # type: ignore[override]
        self._scheduler.settle()  # A cell's change comes after the opening steps.
        return super()._batch_changes()

    def _create_scheduler(self) -> PlaybackScheduler:
        return PlaybackScheduler(
            self._compute_with_fallback, lambda: self.speed, lambda name, value: self.set(**{name: value})
        )

    def _take_snapshot(self) -> Snapshot:
        history = self._values.history
        if self._scheduler.is_stale:
            return super()._take_snapshot()
        initial_values = {
            name: history.initial_values[name]
            for _, name, _ in history.changes
            if name in history.initial_values
        }
        changes = history.changes + self._scheduler.pending_changes
        return Snapshot(self._values.stored | initial_values, self._scheduler.target_step, changes)

    def _restore_snapshot(self, snapshot: Snapshot) -> None:
        with self._scheduler.acquire_lock():
            self._scheduler.is_playing = False
            super()._restore_snapshot(snapshot)
            for _, name, value in snapshot.changes:
                self._values.validate({name: value})
            self._scheduler.start_replay(snapshot.step_count, snapshot.changes)
