"""`Explorer`: controls, a computation and a figure. It holds widgets only while it is displayed."""

import base64
import inspect
import io
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from math import inf
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import ArrayLike

from .._atomic import write_atomically
from .._optional import is_installed
from .._validation import get_by_name
from ..plots import Page, Panel
from ..plots._text_layout import is_in_font
from . import _cells, _export
from ._control import Control, ControlValues
from ._controls import Given
from ._figure_size import create_sized_page
from ._run_history import RunHistory, Snapshot
from ._scheduler import Scheduler
from ._state_keeper import StateKeeper
from ._view import ExplorerView

STORED_SCALE = 1.5  # of the PNG that a notebook stores
SAVED_SCALE = 2  # image pixels of a saved file, for each pixel of the layout
DISPLAY_TIMEOUT = (
    0.15  # seconds of computation, after which a live notebook shows a figure that has not settled
)
MIN_WIDE_SCALE = 11 / 13  # At a smaller scale, the course's smallest text would be under 11 px.
NARROW_WIDTH_RANGE = (400, 640)
PLAYER_NAMES = ("speed", "steps", "playing", "play", "pause", "step", "reset")


class Explorer:
    """An interactive figure. Subclass it: declare controls, write `draw`, and write `compute` if needed.

    The first paragraph of the subclass's docstring is the figure's alt text. The class attribute `height` is in
    pixels. If `narrow_height` is set, a window too small for the figure gets a layout of that height and from 400
    to 640 pixels wide, in which `page.is_narrow` is true.

    Parameters
    ----------
    hide : iterable of str
        Names of controls and buttons to leave off the screen.
    only : iterable of str, optional
        Names of the only controls and buttons to show.
    **presets
        Initial values of controls.
    """

    width: ClassVar[int] = 900
    height: ClassVar[int] = 420
    narrow_height: ClassVar[int | None] = None
    fills_window: ClassVar[bool] = False  # whether it overrides `_choose_page_size` to use all the room
    controls: ClassVar[dict[str, Control]] = {}
    buttons: ClassVar[dict[str, str]] = {}  # maps a method's name to its label
    folds: ClassVar[dict[str, tuple[str, ...]]] = {}  # maps a tab's title to the controls behind it

    def __init_subclass__(cls) -> None:
        members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
        cls.controls = {name: m for name, m in members.items() if isinstance(m, Control)}
        cls.buttons = {name: m.button_label for name, m in members.items() if hasattr(m, "button_label")}
        for name in cls.controls:
            if hasattr(Explorer, name) or name in PLAYER_NAMES:
                raise TypeError(f"A control cannot be called {name!r}: explorers use that name themselves.")
        defaults = {name: control.default for name, control in cls.controls.items()}
        parameters = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in (defaults | {"hide": (), "only": None}).items()
        ]
        cls.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]  # for Shift+Tab

    def __init__(
        self, *, hide: Iterable[str] = (), only: Iterable[str] | None = None, **presets: Any
    ) -> None:
        members = self.controls | self.buttons
        hidden_names = _convert_to_set(hide)
        shown_names = _convert_to_set(members if only is None else only)
        for name in hidden_names | shown_names:
            get_by_name(members, name, "control")
        self._visible_names = shown_names - hidden_names
        self._values = ControlValues(self, self.controls)
        self._scheduler = self._create_scheduler()
        self._view: ExplorerView | None = None
        with self._scheduler.acquire_lock():
            self.set(**presets)
            self._scheduler.advance(0)

    if not TYPE_CHECKING:  # A type checker would take this method to mean that any attribute exists.

        def __getattribute__(self, name: str) -> Any:
            """Finish the computation before a cell reads a result. Until then it can proceed between frames."""
            if name[0] != "_" and name not in vars(Explorer):
                attributes = object.__getattribute__(self, "__dict__")
                if "_scheduler" in attributes and name not in attributes["_values"].stored:
                    attributes["_scheduler"].settle()
            return object.__getattribute__(self, name)

    # Methods that a subclass overrides

    def compute(self) -> Iterator[Any] | None:
        """Compute what `draw` needs from the controls alone, and store it in attributes.

        If that is slow, `yield` every few milliseconds, each time leaving a state that can be drawn. The
        figure then settles over several frames.

        Yields
        ------
        float or None
            The fraction completed, to show a progress bar.
        """
        return None

    def draw(self, page: Panel) -> None:
        """Describe the whole figure. This is called for every frame, and must change nothing.

        Parameters
        ----------
        page : Panel
            The area to draw on.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a draw(self, page) method.")

    def idle(self) -> Collection[str]:
        """Name the controls that have no effect in the current state, so that they are hidden.

        Returns
        -------
        collection of str
        """
        return ()

    def notes(self) -> str:
        """Give text to show under the figure.

        Returns
        -------
        str
        """
        return ""

    # Methods that a user calls

    def set(self, **values: Any) -> None:
        """Change controls: `explorer.set(units=4, seed=1)`. For one, `explorer.units = 4` does the same.

        Parameters
        ----------
        **values
            New values, by the names of the controls.
        """
        with self._batch_changes():
            for name, value in self._values.validate(values).items():
                if (
                    self._values.write(name, value, self._scheduler.step_count)
                    and self.controls[name].restart
                ):
                    self._scheduler.is_stale = True

    def render_page(
        self,
        is_draft: bool = False,
        available_width: float | None = None,
        available_height: float | None = None,
    ) -> Page:
        """Draw the current state.

        Parameters
        ----------
        is_draft : bool
            Whether fields may be sampled on a coarser grid.
        available_width : float, optional
            The width of the window in pixels, which may select the narrow layout.
        available_height : float, optional
            The height that the window leaves for the figure. Only the playground uses it.

        Returns
        -------
        Page
        """
        width, height = self._choose_page_size(available_width, available_height)
        page = Page(width, height, is_draft, is_narrow=width < self.width)
        self._draw_page(page)
        return page

    def save(
        self,
        path: str | PathLike[str],
        *,
        panel: int | str | None = None,
        width_cm: float | None = None,
        height_cm: float | None = None,
        font_size: float | None = None,
    ) -> None:
        """Save the figure, or one of its panels. The text of an SVG or PDF stays editable.

        Parameters
        ----------
        path : str or path
            The file to write. Its suffix chooses PNG, SVG or PDF.
        panel : int or str, optional
            The panel's number, counted from 1, or part of its title. `panel=0` raises an error that lists them.
        width_cm, height_cm : float, optional
            The size of the file. With `width_cm` and `font_size`, the height is at most 7 cm if the text allows.
        font_size : float, optional
            The size of titles and axis labels, in points. By default the text is scaled with the figure.

        Raises
        ------
        ValueError
            If `panel` does not match one panel, or if text would overlap or be cut off at this size.
        """
        target = Path(path) if Path(path).suffix else Path(path).with_suffix(".png")
        figure_size = self._choose_page_size(None)
        page, zoom = create_sized_page(self._draw_page, figure_size, panel, width_cm, height_cm, font_size)
        file = io.BytesIO()
        page.save(file, target.suffix[1:], scale=SAVED_SCALE / zoom)
        write_atomically(target, file.getvalue())

    def animate(
        self, path: str | PathLike[str], steps: int | None = None, over: str | None = None, scale: float = 1.5
    ) -> None:
        """Save an animation of the run, or of one control moving through its range.

        Parameters
        ----------
        path : str or path
            The GIF file to write.
        steps : int, optional
            The last step to show. By default it is the current one.
        over : str, optional
            The name of a slider or menu to sweep, in place of playing the run.
        scale : float
            The size, as a multiple of the figure's own.
        """
        if not fspath(path).lower().endswith(".gif"):
            raise ValueError(f"An animation is a GIF, so its name must end in .gif, not {fspath(path)!r}.")
        write_atomically(path, _export.encode_animation(self, steps, over, scale))

    def python(self) -> str:
        """Give the line of Python that opens this explorer again, with the same controls, seed and run.

        Returns
        -------
        str
        """
        return _export.format_python_line(self)

    def close(self) -> None:
        """Free the widgets. Running the cell again does this automatically."""
        if self._view:
            self._view.close()
            self._view = None

    def __repr__(self) -> str:
        first_paragraph = inspect.cleandoc(self.__doc__ or type(self).__name__).split("\n\n")[0]
        return " ".join(first_paragraph.split())

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data: dict[str, Any] = {"text/plain": repr(self)}
        cell = _cells.get_running_cell()
        has_matplotlib = is_installed("matplotlib")
        is_live = bool(self.controls or self.buttons or self.narrow_height and cell) or not has_matplotlib
        with self._scheduler.acquire_lock():
            state_keeper = self._view.state_keeper if self._view else StateKeeper(self, cell)
            can_defer = is_live and cell is not None and cell.can_store_figures
            self._scheduler.advance(DISPLAY_TIMEOUT if can_defer else inf)
            page = self.render_page()
            can_store = has_matplotlib and not self._scheduler.has_pending_work()
            # The browser draws more scripts than matplotlib does, and stores its own image if there is none.
            if can_store and not (can_defer and not is_in_font("".join(page.readable_texts))):
                file = io.BytesIO()
                page.rasterise(STORED_SCALE).save(file, "png", compress_level=3)
                data["image/png"] = base64.b64encode(file.getvalue()).decode()
            if is_live:
                if self._view is None:
                    self._view = ExplorerView(
                        self, self._values, self._scheduler, self._visible_names, state_keeper, page
                    )
                data[_cells.WIDGET_MIME_TYPE] = self._view.get_widget_reference()
                if cell:
                    cell.after_cell_callbacks[self] = self._view.follow_redefinitions
        metadata = {"image/png": {"width": self.width, "alt": repr(self)}, _cells.OUTPUT_METADATA_KEY: True}
        return data, metadata

    # Methods that the view and the exporters call

    def _choose_page_size(
        self, available_width: float | None, available_height: float | None = None
    ) -> tuple[int, int]:
        if (
            available_width is None
            or self.narrow_height is None
            or available_width >= MIN_WIDE_SCALE * self.width
        ):
            return self.width, self.height
        low, high = NARROW_WIDTH_RANGE
        return min(max(int(available_width), low), high), self.narrow_height

    def _draw_page(self, page: Page) -> None:
        self._scheduler.settle()
        with self._scheduler.acquire_lock():
            self.draw(Panel(page).inset(8, 6, 8, 4))

    def _take_snapshot(self) -> Snapshot:
        return Snapshot(dict(self._values.stored))

    def _restore_snapshot(self, snapshot: Snapshot) -> None:
        with self._scheduler.acquire_lock():
            self.set(**snapshot.values)
            self._scheduler.is_stale = True
            self._scheduler.advance(0)

    # Methods that a subclass may call

    @contextmanager
    def _batch_changes(self) -> Iterator[None]:
        """Group changes. If a cell made them, compute and show the result; otherwise the view will."""
        with self._scheduler.acquire_lock() as is_from_cell:
            try:
                yield
                if is_from_cell:
                    self._scheduler.advance(inf)
            finally:  # An interrupted run is shown as far as it got.
                if is_from_cell and self._view and not self._scheduler.is_stale:
                    self._view.send_frame(is_draft=False)

    def _play_sound(self, samples: ArrayLike, sample_rate: int) -> None:
        """Play `samples`, from −1 to 1, in the browser. Call this from a button or a pointer action."""
        if self._view:
            self._view.send_sound(samples, sample_rate)

    def _download_file(self, name: str, content: bytes) -> None:
        """Have the browser download a file. Call this from a button or a pointer action."""
        if self._view:
            self._view.figure.send({"kind": "download", "name": name}, [content])

    def _copy_text(self, text: str, file_name: str) -> None:
        """Have the browser copy `text` or, if it has no clipboard, download it as `file_name`."""
        if self._view:
            self._view.figure.send({"kind": "copy", "name": file_name, "text": text}, [])

    def _request_file(self, control_name: str) -> None:
        """Open the file dialog of an `Upload` control. Call this from a pointer action."""
        if self._view:
            self._view.control_panel.widgets[control_name].send({"kind": "open"})

    def _ensure_computed(self) -> None:
        """Start `compute` for the current controls if it has not started, and raise its error if it fails."""
        with self._scheduler.acquire_lock():
            self._scheduler.advance(0)

    def _create_scheduler(self) -> Scheduler:
        return Scheduler(self._compute_with_fallback)

    def _compute_with_fallback(self) -> Iterator[Any]:
        """Run `compute`. If it fails while a given function is in use, run it again without that function."""
        self._values.function_failure = ""
        self._values.history = RunHistory()
        yield_count = 0
        try:
            for progress in self._compute_with_tracking():
                yield_count += 1
                yield progress
        except Exception as error:
            given = [self._values.stored[name] for name, c in self.controls.items() if isinstance(c, Given)]
            if not any(map(callable, given)):
                raise
            self._values.function_failure = (
                f"Your function fails with these settings, so it is not in use. {error}"
            )
            yield from islice(self._compute_with_tracking(), yield_count, None)

    def _compute_with_tracking(self) -> Iterator[Any]:
        """Run `compute`, and record which controls it reads."""
        with self._values.track_reads():
            generator: Iterator[Any] = iter(self.compute() or ())
        while True:
            with self._values.track_reads():
                try:
                    progress = next(generator)
                except StopIteration:
                    return
            yield progress


def _convert_to_set(names: Iterable[str]) -> set[str]:
    return {names} if isinstance(names, str) else set(names)
