"""The playground's controls, its commands and its training loop."""

import warnings
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from ..._code_generation import plain_numpy, plain_pytorch
from ..._model import Model
from ..._network import Network
from ..._serialization import encode_network
from ..._validation import check_integer
from ...data import Data
from ...data._loading import MAX_FILE_BYTES, check_file_size
from ...live import Choice, Given, Menu, Number, Player, Seed, Slider, State, Steps, Toggle, Upload, button
from ...live._run_history import Snapshot
from ...live._upload import store_upload
from ...optimizers import LBFGS, Adam, Descent, Momentum
from ...plots import Panel
from .._sources import DataSource
from .._vowel_sound import SAMPLE_RATE, synthesise_vowel
from . import _tables
from ._controls import CheckedState, FilePath, OptionMenu, OptionText, RunEdit, convert_tuple
from ._layout import PANEL_TITLES, choose_wide_size, draw_scene
from ._loader import PARSER_OPTIONS, SAMPLE_CONTROLS, SELECTION_CONTROLS, TABLE_OPTIONS, ProblemLoader
from ._networks import (
    ACTIVATION_NAMES,
    ARCHITECTURE_CONTROLS,
    INPUT_TERMS,
    LAYER_SIZE_CONTROLS,
    MAX_UNIT_COUNT,
    create_model,
    load_model,
)
from ._pinned_run import check_pinned_run, summarise_run
from ._problem import DATASET_NAMES, MAX_EXTRA_CLASS_COUNT, REAL_DATA_LOADERS
from ._scene import MOVE_PROBE, TABLE_PANEL, Scene
from ._session import Hyperparameters, TrainingSession
from ._tables import TableSource

SOURCE_CONTROLS = (*SELECTION_CONTROLS, "test_set", "across", "up")  # These belong to one data set.
OPTIMIZERS = {"Adam": Adam, "descent": Descent, "momentum": Momentum, "L-BFGS": LBFGS}
LEARNING_RATES = (0.00001, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
PENALTY_COEFFICIENTS = (0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)


class Playground(Player):
    """A network being trained: the data sets, its diagram with a picture of each unit, its output over the
    data, and its learning curves.

    Parameters
    ----------
    data : str, path, DataFrame, Data or (X, labels)
        The name of a built-in data set, or your own data.
    test_set : path, DataFrame, Data or (X, labels), optional
        A separate test set. By default `test_share` percent of `data` is held out.
    upload, load_network : (name, size, content)
        A table or a saved network, as the buttons pass it.
    label, features : str or int; sequence of str or int
        Columns of a file or a DataFrame, inferred by default. The attributes hold the names in use.
    task : {"automatic", "classification", "regression"}
    kinds, missing, missing_values, merge_case, header, decimal, encoding, sheet
        The options of `load_table`, for a file or a DataFrame.
    examples, noise : int; float
        The size of a synthetic data set, and its noise as a multiple of the default.
    test_share, validation_share, sample : int
        The percentage of test examples, the percentage of the rest that is a validation set, and the seed of
        the data and its split.
    x1, x2, x1_squared, x2_squared, product, sin_x1, sin_x2 : bool
        The input terms made from the first two features. Any other feature is always an input.
    layers, units, units2, units3, units4 : int
        The number of hidden layers, and the size of each.
    activation : {"tanh", "relu", "sigmoid", "linear"}
    seed : int
        The seed of the initial weights and the order of the examples.
    start : path, optional
        A saved network to start from. It sets the inputs, the layers and the activation.
    method : {"Adam", "descent", "momentum", "L-BFGS"}
    loss : {"cross-entropy", "squared"}
    batch, rate, l1, l2 : int or "all"; float
        The batch size, learning rate and penalty coefficients. They can change during a run.
    across, up : str
        The features on the horizontal and the vertical axis.
    click : str
        Whether the pointer moves the probe or paints examples.
    test_points, flat, truth : bool
        Whether to draw the test examples, shade by predicted class only, and shade by the true posterior.
    panel : {"the network", "a unit's sum", "the confusion matrix", "the table's columns"}
    rewind : float
        The percentage of the run at which the network is displayed. Training continues from there.
    chosen, weight : (l, j, i); float
        The index and the value of the selected weight, `weights[l][j, i]`.
    probe, square, pointed : pair
        The probe's position as fractions of the axes, the selected cell of the confusion matrix, and the
        (layer, unit) whose output is shown large.
    added, extra_classes : sequence of (x, label); int
        Painted training examples, and the number of classes that were added for them.
    drawings, pinned, first_column, paint, resume
        State that the figure and the recorded run keep for themselves.
    """

    height = 470
    narrow_height = 1120
    fills_window = True

    rate = Steps("Learning rate η", LEARNING_RATES, 0.01, restart=False)
    activation = Choice("Activation", ACTIVATION_NAMES)
    method = Choice("Optimiser", OPTIMIZERS)
    l1 = Steps("L1 regularisation", PENALTY_COEFFICIENTS, 0, restart=False)
    l2 = Steps("L2 regularisation", PENALTY_COEFFICIENTS, 0, restart=False)

    data = DataSource(DATASET_NAMES, "circles", _tables.convert_user_data)
    test_set = Given()
    examples = Steps("Examples", (20, 50, 100, 300, 1000, 10_000, 100_000), 300)
    noise = Slider("Noise", 0.0, 3.0, 1.0, 0.25)
    test_share = Slider("Test %", 10, 90, 30, 10)
    validation_share = Slider("Validation %", 0, 50, 0, 10)
    sample = Seed(label="New data")

    upload = Upload(
        "Open a .csv or .xlsx file…",
        ".csv,.tsv,.txt,.data,.dat,.xlsx",
        MAX_FILE_BYTES,
        lambda self, *file: self.set(data=_store_file(*file), panel=TABLE_PANEL),
    )
    label = Menu("Label", lambda self: self._get_column_names())
    features = Menu("Features", lambda self: [n for n in self._get_column_names() if n != self.label], ())
    task = Choice("Task", ("automatic", "classification", "regression"))
    kinds = CheckedState((), lambda kinds: list(dict(kinds or ()).items()), restart=True)
    missing = OptionMenu("missing", {"drop": "drop", "impute": "impute"})
    missing_values = OptionText(
        "missing_values", "NA, ?, …", lambda text: [part.strip() for part in text.split(",") if part.strip()]
    )
    merge_case = Toggle("merge_case", True)
    header = OptionMenu("header", {"automatic": None, "True": True, "False": False})
    decimal = OptionMenu("decimal", {"automatic": None, ". (point)": ".", ", (comma)": ","})
    encoding = OptionText("encoding", "automatic")
    sheet = OptionText("sheet", "automatic")

    x1 = Toggle("x₁", True)
    x2 = Toggle("x₂", True)
    x1_squared = Toggle("x₁²", False)
    x2_squared = Toggle("x₂²", False)
    product = Toggle("x₁x₂", False)
    sin_x1 = Toggle("sin πx₁", False)
    sin_x2 = Toggle("sin πx₂", False)
    layers = Choice("Hidden layers", range(5), 1)
    units = Slider("Units", 1, MAX_UNIT_COUNT, 6)
    units2 = Slider("Units in layer 2", 1, MAX_UNIT_COUNT, 4)
    units3 = Slider("Units in layer 3", 1, MAX_UNIT_COUNT, 4)
    units4 = Slider("Units in layer 4", 1, MAX_UNIT_COUNT, 4)
    seed = Seed()
    start = FilePath("", "")
    load_network = Upload(
        "Load network…", ".json", MAX_FILE_BYTES, lambda self, *file: self.set(start=_store_file(*file))
    )

    loss = Choice("Loss", ("cross-entropy", "squared"))
    batch = Choice("Batch size", (1, 3, 10, 30, 100, 300, "all"), 10, restart=False)

    across = Menu("Across", lambda self: self.problem.ranked_features, restart=False)
    up = Menu("Up", lambda self: self._get_vertical_axis_options(), restart=False)
    click = Menu("A click", lambda self: [MOVE_PROBE, *self.problem.brushes], MOVE_PROBE, restart=False)
    panel = Choice("Show", PANEL_TITLES, restart=False)
    rewind = Slider("Rewind to %", 0.0, 100.0, 100.0, 1, restart=False)
    weight = Number(
        "Chosen weight", lambda self: self._get_weight(), lambda self, value: self._set_weight(value)
    )
    test_points = Toggle("Test points", False, restart=False)
    flat = Toggle("Predicted class only", False, restart=False)
    truth = Toggle("True posterior", False, restart=False)

    chosen = CheckedState((0, 0, 1), lambda index: convert_tuple(index, int, 3))
    probe = CheckedState((0.7, 0.7), lambda position: convert_tuple(position, float, 2))
    square = CheckedState((0, 0), lambda cell: convert_tuple(cell, int, 2))
    pointed = CheckedState(None, lambda unit: None if unit is None else convert_tuple(unit, int, 2))
    first_column = CheckedState(0, lambda index: check_integer(index, "first_column"))
    pinned = CheckedState(None, check_pinned_run)
    added = State((), restart=False)
    extra_classes = CheckedState(
        0, lambda count: min(check_integer(count, "extra_classes"), MAX_EXTRA_CLASS_COUNT), restart=True
    )
    drawings = CheckedState((), lambda drawings: list(dict(drawings).items()))
    paint = RunEdit(lambda self, points: self.set(added=(*self.added, *points)), edits_run=False)
    resume = RunEdit(lambda self, epochs: self.session.resume_from(float(epochs)), edits_run=True)

    folds = {
        "Data": ("data", *SAMPLE_CONTROLS),
        "Your table": ("upload", *SELECTION_CONTROLS[1:]),
        "Network": (*INPUT_TERMS, "layers", *LAYER_SIZE_CONTROLS, "seed"),
        "Training": ("loss", "batch", "rewind", "stop_early", "pin", "unpin"),
        "View": ("panel", "weight", "click", "clear", "test_points", "flat", "truth", "across", "up"),
        "Save and load": ("save_network", "load_network", "copy_numpy", "copy_pytorch"),
    }

    _message = ""  # the result of the latest command

    def __init__(self, **presets: Any) -> None:
        self._loader = ProblemLoader()
        self._own_values: dict[str, Any] = {}  # of SOURCE_CONTROLS, when the user's data was last in use
        # `rewind` and `weight` refer to the run after its preset `steps`.
        if presets.get("rewind") == 100:
            del presets["rewind"]
        last_step = presets.get("steps") or 0
        late_changes = [
            (last_step, name, presets.pop(name)) for name in ("rewind", "weight") if name in presets
        ]
        presets["changes"] = [*presets.get("changes", ()), *late_changes]
        super().__init__(**presets)
        with self._scheduler.acquire_lock():
            feature_names = self.problem.data.features
        for name in (self.across, self.up):
            if name and name not in feature_names:
                raise ValueError(f"There is no feature {name!r} to view. Choose from {feature_names}.")

    # Results. Each raises the error of the current settings, if any, instead of returning an earlier result.

    @property
    def model(self) -> Model:
        """A copy of the displayed model, which takes unscaled features and predicts your own labels."""
        training, session = self.training, self.session
        _, model = session.get_model_at(self.rewind)
        is_unstable = session.is_unstable(session.evaluate_network(model.network, training)["training"].loss)
        if session.diverged and (is_unstable or self.rewind == 100):
            raise ValueError(
                "Training diverged, so there is no usable network. Lower the rate and Reset, "
                "or rewind to before the loss grew."
            )
        if is_unstable:
            warnings.warn("This network is far worse than an untrained one. Lower the rate.", stacklevel=2)
        return replace(model, network=model.network.copy())

    @property
    def network(self) -> Network:
        """A copy of the displayed network. It takes `model.standardise(X)`."""
        return self.model.network

    @property
    def training(self) -> Data:
        """The training set, with any points that you painted."""
        self._ensure_computed()
        return self.problem.get_training_data(self.added)

    @property
    def validation(self) -> Data | None:
        """The validation set, or None if `validation_share` is 0."""
        self._ensure_computed()
        return self.problem.held_out_sets.get("validation")

    @property
    def test(self) -> Data:
        """The test set."""
        self._ensure_computed()
        return self.problem.held_out_sets["test"]

    # Commands. Controls that depend on other controls are updated here, never in `compute`.

    def set(self, **values: Any) -> None:
        """Set controls by keyword, and update those that depend on them.

        Parameters
        ----------
        **values
            New control values. Column choices and painted points stay with their data, and return with it.
            For a table, `label` and `features` become the names in use.
        """
        with self._batch_changes():
            values = self._values.validate(values)
            stored = self._values.stored
            changed = [
                n for n in values if n in stored and not self.controls[n].are_equal(values[n], stored[n])
            ]
            has_new_data = any(name in SELECTION_CONTROLS for name in changed)
            self._message = ""
            if "weight" in values:
                self._resume_from_rewind()
            start = values.pop("start") if values.get("start") else ""
            super().set(**self._get_implied_values(values, changed, has_new_data) | values)
            if has_new_data:
                self._adopt_data(has_drawing="added" in values)
            if start:
                _, architecture = load_model(start, self._loader.load_problem(stored))
                super().set(start=start, **architecture)
            if self.rewind < 100:
                self.pause()

    def play(self) -> None:
        """Train, starting from the displayed network."""
        with self._batch_changes():
            self._resume_from_rewind()
            if self.session.diverged:
                self.reset()
            super().play()

    def step(self, count: int = 1) -> None:
        """Pause, and train for some steps, starting from the displayed network.

        Parameters
        ----------
        count : int
            The number of steps. A step is an epoch or, if that is shorter, 25 updates or 500 examples.
        """
        with self._batch_changes():
            if check_integer(count, "steps") > 0:
                self._resume_from_rewind()
            super().step(count)

    def reset(self) -> None:
        """Pause, and return to the initial network."""
        with self._batch_changes():
            self.rewind = 100
            super().reset()

    @button("Stop at lowest validation loss")
    def stop_early(self) -> None:
        """Rewind to the epoch with the lowest validation loss."""
        with self._batch_changes():
            if self.validation is None:
                raise ValueError("Early stopping needs a validation set. Set validation_share above 0.")
            self.pause()
            self.rewind = 100 * (self.session.find_best_checkpoint().epochs / (self.session.epochs or 1))

    @button("Pin this run")
    def pin(self) -> None:
        """Keep the displayed run's curves and boundary on the figure, to compare with the next run."""
        with self._batch_changes():
            self._ensure_computed()
            self.pinned = summarise_run(self._create_scene())

    @button("Unpin")
    def unpin(self) -> None:
        """Remove the pinned run."""
        self.pinned = None

    @button("Remove painted points")
    def clear(self) -> None:
        """Remove the painted training examples, and any classes that were added for them."""
        self.set(added=(), extra_classes=0, **({"click": MOVE_PROBE} if self.extra_classes else {}))

    @button("Save network")
    def save_network(self) -> None:
        """Download the displayed model as a file for `load`. In a program, call `save(explorer.model, path)`."""
        self._download_file("network.json", encode_network(self.model))
        self._message = "Downloaded network.json. Read it with mlpcore.load, or drop it on a playground."

    @button("Copy as numpy")
    def copy_numpy(self) -> None:
        """Copy `plain_numpy(explorer.model)` to the clipboard."""
        self._copy_text(plain_numpy(self.model), "network.py")
        self._message = "Copied numpy code that defines predict(X)."

    @button("Copy as PyTorch")
    def copy_pytorch(self) -> None:
        """Copy `plain_pytorch(explorer.model)` to the clipboard."""
        self._copy_text(plain_pytorch(self.model), "network.py")
        self._message = "Copied PyTorch code that defines network and predict(X)."

    # The Explorer interface

    def compute(self) -> Iterator[None]:
        _ = self.rewind  # Reading it makes the recorded run include each rewind.
        problem = self.problem = self._loader.load_problem(self._values.stored)
        model = (
            load_model(self.start, problem)[0] if self.start else create_model(problem, self._values.stored)
        )
        loss = "squared" if problem.is_regression else self.loss.replace("-", "_")
        self.session = TrainingSession(
            problem, model, loss, OPTIMIZERS[self.method](), self.seed, problem.get_training_data(self.added)
        )
        while True:  # A diverged run does not end, because it can resume from an earlier checkpoint.
            yield
            if not self.session.diverged:
                self.session.run_step(problem.get_training_data(self.added), self._get_hyperparameters())
            if self.session.diverged:
                self._scheduler.is_playing = False

    def draw(self, page: Panel) -> None:
        draw_scene(page, self._create_scene())

    def idle(self) -> list[str]:
        is_built_in = isinstance(self.data, str)
        problem = self.problem
        conditions = [
            (LAYER_SIZE_CONTROLS[self.layers :], True),
            (("activation",), self.layers == 0),
            (("label", "features"), not self._get_column_names()),
            (TABLE_OPTIONS, not isinstance(self.data, TableSource)),
            (("task",), is_built_in),
            (("examples", "noise"), not is_built_in or self.data in REAL_DATA_LOADERS),
            (("test_share",), self.test_set is not None),
            (("x2", "x2_squared", "product", "sin_x2"), problem.feature_count == 1),
            (("loss", "flat"), problem.is_regression),
            (("batch", "rate"), self.method == "L-BFGS"),
            (("across", "up"), problem.feature_count <= 2),
            (("truth",), problem.mixture is None),
            (("clear",), not self.added and not self.extra_classes),
            (("stop_early",), not self.validation_share),
            (("unpin",), self.pinned is None),
        ]
        return [name for names, is_idle in conditions if is_idle for name in names]

    def notes(self) -> str:
        if self._scheduler.is_stale and isinstance(self.data, TableSource):
            return f"The tab “Your table” has the options for reading {self.data.name}."
        return "\n".join(filter(None, [self._message, *self.problem.data.notes]))

    def _choose_page_size(
        self, available_width: float | None, available_height: float | None = None
    ) -> tuple[int, int]:
        size = super()._choose_page_size(available_width)
        if available_width is None or size[0] < self.width:
            return size
        return choose_wide_size(available_width, available_height or 0, size)

    def _take_snapshot(self) -> Snapshot:
        """Record each brush stroke by its new points alone, so that the run's size is linear in their number."""
        snapshot = super()._take_snapshot()
        previous, changes = snapshot.values["added"], []
        for step, name, value in snapshot.changes:
            is_extension = name == "added" and value[: len(previous)] == previous
            changes.append((step, "paint", value[len(previous) :]) if is_extension else (step, name, value))
            previous = value if name == "added" else previous
        return replace(snapshot, changes=changes)

    # Dependencies between controls

    def _get_implied_values(
        self, values: Mapping[str, Any], changed: list[str], has_new_data: bool
    ) -> dict[str, Any]:
        """Return the values that other controls take when those named in `changed` take `values`."""
        implied: dict[str, Any] = {}
        if "data" in changed:
            previous_values = self._own_values
            if not isinstance(self.data, str):
                self._own_values = {name: getattr(self, name) for name in SOURCE_CONTROLS}
            implied = {name: self.controls[name].default for name in (*SOURCE_CONTROLS, "first_column")}
            if previous_values.get("data") == values["data"]:
                implied |= previous_values
            if self.panel == TABLE_PANEL and not isinstance(values["data"], TableSource):
                implied["panel"] = Playground.panel.default
        elif any(name in PARSER_OPTIONS for name in changed):
            implied = {"label": "", "features": (), "kinds": ()}
        elif "label" in changed and self.features and self.label in self._get_column_names():
            implied = {"features": (*self.features, self.label)}
        if has_new_data:
            implied |= {"added": (), "extra_classes": 0, "click": MOVE_PROBE}
            if self.added:
                implied["drawings"] = (
                    *self.drawings,
                    (self._get_data_key(), (self.added, self.extra_classes)),
                )
        if has_new_data or any(name in (*ARCHITECTURE_CONTROLS, "seed", "extra_classes") for name in changed):
            implied |= {"start": "", "pointed": None}
        if any(self.controls[name].restart for name in changed) or "start" in values:
            implied["rewind"] = 100
        return implied

    def _adopt_data(self, has_drawing: bool) -> None:
        """Store the names of a table's inferred columns, and restore the points that were painted on this data."""
        if isinstance(self.data, TableSource):
            data = self._loader.select_columns(self._values.stored)
            super().set(label=data.label, features=_tables.get_source_names(data))
        drawings = dict(self.drawings)
        added, extra_classes = drawings.pop(self._get_data_key(), ((), 0))
        super().set(
            drawings=drawings, **({} if has_drawing else {"added": added, "extra_classes": extra_classes})
        )

    def _resume_from_rewind(self) -> None:
        self._ensure_computed()
        checkpoint, _ = self.session.get_model_at(self.rewind)
        if checkpoint:
            super().set(resume=checkpoint.epochs, rewind=100)

    # Data

    def _get_data_key(self) -> int:
        """Return a checksum that identifies the data and its columns, also in saved state."""
        first_row = self.data.X[0].tolist() if isinstance(self.data, Data) else None
        return zlib.crc32(repr([first_row, *map(self._values.stored.get, SELECTION_CONTROLS)]).encode())

    def _get_column_names(self) -> list[str]:
        return self._loader.get_column_names(self.data)

    def _get_axis_features(self) -> list[str]:
        """Return the names of the one or two plotted features."""
        candidates = dict.fromkeys([self.across, self.up, *self.problem.ranked_features[:4]])
        return [name for name in candidates if name in self.problem.data.features][:2]

    def _get_vertical_axis_options(self) -> list[str]:
        horizontal_feature = self._get_axis_features()[0]
        return [name for name in self.problem.ranked_features if name != horizontal_feature]

    # The network and the figure

    def _get_hyperparameters(self) -> Hyperparameters:
        batch_size = None if self.batch == "all" or self.method == "L-BFGS" else self.batch
        return Hyperparameters(self.rate, batch_size, self.l1, self.l2)

    def _get_weight_index(self) -> tuple[int, int, int]:
        """Return `chosen`, clamped to the shape of the current network."""
        weights = self.session.model.network.weights
        l, j, i = self.chosen
        l = min(l, len(weights) - 1)
        row_count, column_count = weights[l].shape
        return l, min(j, row_count - 1), min(i, column_count - 1)

    def _get_weight(self) -> float:
        l, j, i = self._get_weight_index()
        return float(self.session.get_model_at(self.rewind)[1].network.weights[l][j, i])

    def _set_weight(self, value: float) -> None:
        self._ensure_computed()
        self.session.set_weight(*self._get_weight_index(), value)

    def _create_scene(self) -> Scene:
        checkpoint, model = self.session.get_model_at(self.rewind)
        return Scene(
            values=SimpleNamespace(**self._values.stored),
            visible_names=self._visible_names,
            problem=self.problem,
            session=self.session,
            training_data=self.problem.get_training_data(self.added),
            model=model,
            epochs=checkpoint.epochs if checkpoint else self.session.epochs,
            hyperparameters=checkpoint and checkpoint.hyperparameters or self._get_hyperparameters(),
            data_key=self._get_data_key(),
            own_data=self._own_values.get("data") if isinstance(self.data, str) else self.data,
            visible_features=[self.problem.data.features.index(name) for name in self._get_axis_features()],
            selected_weight=self._get_weight_index(),
            set_controls=self.set,
            run_command=lambda name: getattr(self, name)(),
            request_table=lambda: self._request_file("upload"),
            list_roles=lambda: self._loader.list_roles(self._values.stored),
            play_vowel=lambda f1, f2: self._play_sound(synthesise_vowel(f1, f2), SAMPLE_RATE),
        )


def _store_file(name: str, size: int, content: bytes) -> str:
    check_file_size(name, size)
    return store_upload(name, content)
