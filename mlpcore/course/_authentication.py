"""A Jupyter server extension that puts Voila's file route behind the server's authentication.

Installing mlpcore installs Voila, which adds /voila/files/ to every Jupyter server in the environment and
serves the user's images there with no token. The wheel therefore enables this extension for all of them.
"""

from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado.web import ErrorHandler


def override_routes(server: ServerApp, routes: list[tuple[str, type, dict[str, Any]]]) -> None:
    """Add `routes`, as (pattern, handler class, arguments), ahead of those of every other extension."""
    handlers = [(url_path_join(server.base_url, pattern), *rest) for pattern, *rest in routes]
    server.web_app.add_handlers(".*$", handlers)
    rules = server.web_app.default_router.rules
    rules.insert(0, rules.pop(-2))  # Tornado inserts new routes just before its final, catch-all rule.


def protect_voila_files(server: ServerApp) -> None:
    """Serve /voila/files/ with the handler of Jupyter's own /files/, which authenticates."""
    manager = server.contents_manager
    pattern = "/voila/files/(.*)"
    if manager.files_handler_class is None:  # The configuration has disabled /files/.
        override_routes(server, [(pattern, ErrorHandler, {"status_code": 404})])
    else:
        override_routes(server, [(pattern, manager.files_handler_class, manager.files_handler_params)])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


_load_jupyter_server_extension = protect_voila_files
