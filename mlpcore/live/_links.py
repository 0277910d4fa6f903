"""Links that reopen an explorer on the live site. A link holds a class's name and validated values, and no code."""

import json
import re
from collections.abc import Collection, Iterator
from importlib import import_module
from typing import Any
from urllib.parse import quote, unquote

from . import _cells
from ._export import find_public_module
from ._interface import ExplorerInterface
from ._saved_state import deserialise_snapshot
from ._upload import is_upload_path

EXPLORER_PACKAGE = "mlpcore.explorers"
NAME_PATTERN = re.compile(r"((?:[a-z]\w*\.)*)([A-Z]\w*)", re.ASCII)  # a public module and a class
OWN_DATA_MESSAGE = "A link cannot carry your own data, a file's name, or an object that a cell has made."


def format_link(explorer: ExplorerInterface, state: dict[str, Any], visible_names: Collection[str]) -> str:
    """Return the URL fragment that reopens `explorer` with the serialised `state`."""
    explorer_class = type(explorer)
    name = f"{find_public_module(explorer_class)}.{explorer_class.__name__}"
    if not name.startswith(f"{EXPLORER_PACKAGE}."):
        raise ValueError("A link cannot carry code, so it can open only the course's own explorers.")
    for control_name, value in explorer._take_snapshot().values.items():
        # The course's function stands in for a student's, but nothing stands in for their data.
        if control_name not in state["values"] and value is not None and not callable(value):
            raise ValueError(OWN_DATA_MESSAGE)
    _check_no_files(state)
    try:
        deserialise_snapshot(state, explorer.controls)
    except ValueError:
        raise ValueError(OWN_DATA_MESSAGE) from None
    hidden_names = sorted((explorer.controls | explorer.buttons).keys() - set(visible_names))
    link = {"explorer": name.removeprefix(f"{EXPLORER_PACKAGE}."), "hide": hidden_names} | state
    return quote(json.dumps(link, separators=(",", ":")), safe=":,")


def open_link(fragment: str) -> Any:
    """Return the explorer that the untrusted `fragment` describes, or raise ValueError."""
    try:
        link = json.loads(unquote(fragment))
        _check_no_files(link)
        explorer = _find_explorer_class(link["explorer"])(hide=link["hide"])
        explorer._restore_snapshot(deserialise_snapshot(link, explorer.controls))
    except json.JSONDecodeError:
        raise ValueError("This link cannot be opened: part of it is missing.") from None
    except Exception as error:  # The link may be damaged in any way.
        raise ValueError(f"This link cannot be opened. {error}") from None
    return explorer


def open_requested_link() -> Any:
    """Open the link that the site's explorer.html has put in the metadata of the running cell."""
    return open_link(_cells.get_request()["metadata"]["link"])


def _find_explorer_class(name: str) -> Any:
    match = NAME_PATTERN.fullmatch(name)
    explorer_class = match and getattr(
        import_module(f"{EXPLORER_PACKAGE}.{match[1]}".rstrip(".")), match[2], None
    )
    if not (isinstance(explorer_class, type) and hasattr(explorer_class, "_restore_snapshot")):
        raise ValueError(f"The course has no explorer called {name!r}.")
    return explorer_class


def _check_no_files(data: Any) -> None:
    if any(map(is_upload_path, _list_strings(data))):
        raise ValueError(OWN_DATA_MESSAGE)


def _list_strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _list_strings(item)
