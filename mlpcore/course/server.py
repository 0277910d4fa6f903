"""One server for JupyterLab and for presentations, on loopback and behind a token."""

import asyncio
import os
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_server import serverapp
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyterlab.labapp import LabApp

from ._authentication import protect_voila_files
from ._manifest import find_course_root
from ._presentation import TEMPLATE_NAME, add_presentation_routes

# The settings that docs/hosting.md also gives to a JupyterHub, which starts its own servers.
COURSE_OPTIONS = [
    "--FileContentsManager.pre_save_hook=mlpcore.course.stored.before_save",
    "--ServerApp.kernel_websocket_connection_class=mlpcore.course.server.PromptConnection",
]

# These repaint whenever the kernel turns busy or idle, which is twice a frame, and cost the browser more
# than the frame does. The status bar still shows when the kernel is busy.
BUSY_INDICATOR_PLUGINS = [
    "@jupyterlab/application-extension:faviconbusy",
    "@jupyterlab/notebook-extension:execution-indicator",
]
# The `site` extra installs this, but it can run only in JupyterLite.
LITE_KERNEL_EXTENSION = "@jupyterlite/pyodide-kernel-extension"
# Installing the `coursework` extra enables this everywhere, but it is for a lecturer's nbgrader course.
NBGRADER_EXTENSION = "@jupyter/nbgrader"
BUSY_STATUS_DELAY = 0.1  # seconds


class PromptConnection(ZMQChannelsWebsocketConnection):
    """A kernel websocket that answers widgets sooner.

    It sets TCP_NODELAY, because Nagle's algorithm would delay a frame by 40 ms. It also reports that a widget
    has made the kernel busy only if that lasts, because JupyterLab repaints its window for each change of status.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._delayed_statuses: dict[str, asyncio.TimerHandle] = {}  # by the id of the widget's message

    def connect(self) -> Any:
        """Set TCP_NODELAY on the websocket, then connect to the kernel."""
        self.websocket_handler.set_nodelay(True)
        return super().connect()

    def disconnect(self) -> Any:
        """Discard the delayed statuses, then disconnect from the kernel."""
        while self._delayed_statuses:
            self._delayed_statuses.popitem()[1].cancel()
        return super().disconnect()

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        """Forward a kernel's message to the browser, but delay the "busy" status that answers a widget.

        Parameters
        ----------
        stream : str
            The kernel's channel.
        outgoing_msg : list of bytes
            The parts of the message.
        """
        forward = partial(super().handle_outgoing_message, stream, outgoing_msg)
        _, (_, header, parent_header, _, content, *_) = self.session.feed_identities(outgoing_msg)
        if self.session.unpack(header)["msg_type"] == "status":
            parent = self.session.unpack(parent_header)
            if timer := self._delayed_statuses.pop(parent.get("msg_id"), None):
                timer.cancel()
            if (
                parent.get("msg_type") == "comm_msg"
                and self.session.unpack(content)["execution_state"] == "busy"
            ):
                loop = asyncio.get_running_loop()
                self._delayed_statuses[parent["msg_id"]] = loop.call_later(BUSY_STATUS_DELAY, forward)
                return
        forward()


def disable_unused_plugins(_: Any, page_config: dict[str, Any]) -> dict[str, Any]:
    """Return `page_config` with the plugins listed above disabled: JupyterLab's `page_config_hook`."""
    unused = [*BUSY_INDICATOR_PLUGINS, LITE_KERNEL_EXTENSION, NBGRADER_EXTENSION]
    return page_config | {"disabledExtensions": [*page_config.get("disabledExtensions", []), *unused]}


def split_jupyter_options(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Separate Jupyter's options, with their values, from a command line.

    Parameters
    ----------
    arguments : list of str
        The command line, without the program's name.

    Returns
    -------
    remaining : list of str
        The other arguments.
    options : list of str
        Jupyter's options, each as one `--flag` or `--name=value`.
    """
    flags = _get_option_names(serverapp.flags | LabApp.flags)
    aliases = _get_option_names(serverapp.aliases | LabApp.aliases)
    remaining = []
    options = []
    iterator = iter(arguments)
    for argument in iterator:
        name, separator, _ = argument.lstrip("-").partition("=")
        takes_value = name in aliases or "." in name  # As in --ServerApp.port.
        if not argument.startswith("-") or not (takes_value or name in flags):
            remaining.append(argument)
        elif separator or name in flags:
            options.append(argument)
        else:
            value = next(iterator, "--")
            if value.startswith("--"):
                raise ValueError(f"option {argument} needs a value")
            options.append(f"{argument}={value}")
    return remaining, options


def _get_option_names(table: dict[Any, Any]) -> set[str]:
    """Return the keys of a traitlets option table, in which a key is a name or a tuple of names."""
    return {name for key in table for name in ((key,) if isinstance(key, str) else key)}


def create_server(notebook_path: Path, is_presentation: bool, options: list[str]) -> serverapp.ServerApp:
    """Configure a server for the notebook's directory. Its `start` method serves until interrupted.

    Parameters
    ----------
    notebook_path : Path
        The notebook that the browser opens.
    is_presentation : bool
        Whether it opens as a presentation or in JupyterLab.
    options : list of str
        Further command-line options for Jupyter.

    Returns
    -------
    ServerApp
        The server, not yet started.
    """
    data_directories = [str(Path(__file__).with_name("jupyter")), os.environ.get("JUPYTER_PATH")]
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, data_directories))
    route = "voila/render" if is_presentation else "lab/tree"
    root_directory = find_course_root(notebook_path)
    api_path = (notebook_path.parent.resolve() / notebook_path.name).relative_to(root_directory).as_posix()
    server = LabApp.initialize_server(
        [
            "--ServerApp.ip=127.0.0.1",
            f"--ServerApp.root_dir={root_directory}",
            f"--LabApp.default_url=/{route}/{quote(api_path)}",
            f"--VoilaConfiguration.template={TEMPLATE_NAME}",
            *COURSE_OPTIONS,
            *options,
        ]
    )
    server.web_app.settings["page_config_hook"] = disable_unused_plugins
    # Require the token for every Jupyter handler that does not declare itself public.
    server.web_app.settings["allow_unauthenticated_access"] = False
    protect_voila_files(server)
    add_presentation_routes(server)
    return server
