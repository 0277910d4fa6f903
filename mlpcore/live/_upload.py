"""A button that reads a file from the user's own computer.

ipywidgets' FileUpload sends a file as one message, and Jupyter drops the connection at 10 MB. This widget sends
chunks, and sends none of a file that exceeds the limit.
"""

from collections.abc import Callable
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

import anywidget
import traitlets

from .._atomic import write_atomically
from ._control import Control, ControlValues, UpdateHandler

UPLOAD_DIRECTORY = "uploads"  # beside the notebook, whose directory is the kernel's working directory


def store_upload(name: str, content: bytes) -> str:
    """Keep an uploaded file, and return its relative path. A different file of that name is not replaced."""
    original = Path(UPLOAD_DIRECTORY, PureWindowsPath(name).name.lstrip(".") or "upload")
    original.parent.mkdir(exist_ok=True)
    for number in count(1):
        path = original if number == 1 else original.with_stem(f"{original.stem}-{number}")
        if not path.exists(follow_symlinks=False):
            write_atomically(path, content)
        if path.is_file() and path.read_bytes() == content:
            break
    return path.as_posix()


def is_upload_path(path: str) -> bool:
    """Return whether `path` has the form that `store_upload` returns."""
    parts = PureWindowsPath(path).parts
    return len(parts) == 2 and parts[0] == UPLOAD_DIRECTORY and not parts[1].startswith(".")


class FilePickerWidget(anywidget.AnyWidget):
    _esm = """
    const CHUNK_BYTES = 1e6;
    export default { render({ model, el }) {
      el.innerHTML = '<button class="jupyter-button"></button><input type="file" hidden>';
      const [button, input] = el.children;
      button.textContent = model.get("label");
      input.accept = model.get("suffixes");
      button.onclick = () => input.click();
      model.on("msg:custom", () => el.isConnected && input.click());
      input.onchange = async () => {
        const [file] = input.files, { name, size } = file;
        const content = size > model.get("max_bytes") ? new ArrayBuffer(0) : await file.arrayBuffer();
        for (let at = 0; at === 0 || at < content.byteLength; at += CHUNK_BYTES) {
          const last = at + CHUNK_BYTES >= content.byteLength;
          model.send({ name, size, at, last }, undefined, [content.slice(at, at + CHUNK_BYTES)]);
        }
        input.value = "";
      };
    } };
    """
    label = traitlets.Unicode().tag(sync=True)
    suffixes = traitlets.Unicode().tag(sync=True)
    max_bytes = traitlets.Int().tag(sync=True)


class Upload(Control):
    """A button that passes a file from the user's computer to the explorer.

    Parameters
    ----------
    label : str
        Text on the button.
    endings : str
        The suffixes to offer, such as ".csv,.xlsx".
    most : int
        The largest size to transfer, in bytes. The content of a larger file is empty.
    take : callable
        `take(explorer, name, size, content)` is called with the file.
    """

    is_stored = False

    def __init__(
        self, label: str, endings: str, most: int, take: Callable[[Any, str, int, bytes], object]
    ) -> None:
        super().__init__(label, None, restart=False)
        self.suffixes = endings
        self.max_bytes = most
        self.handle_file = take

    def read_value(self, values: ControlValues) -> None:
        return None

    def write_value(self, values: ControlValues, value: Any) -> None:
        self.handle_file(values.owner, *value)

    def deserialise(self, data: Any) -> Any:
        raise ValueError(f"{self.name} can be set only by choosing a file.")

    def create_widget(self, value: Any) -> Any:
        return FilePickerWidget(label=self.label, suffixes=self.suffixes, max_bytes=self.max_bytes)

    def connect_widget(self, widget: Any, handle_update: UpdateHandler) -> None:
        received = bytearray()

        def receive_chunk(_: Any, message: dict[str, Any], buffers: list[Any]) -> None:
            received[message["at"] :] = b"".join(buffers)
            if message["last"]:
                handle_update(lambda _: (message["name"], message["size"], bytes(received)))
                received.clear()

        widget.on_msg(receive_chunk)

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        pass
