"""Presentations: Voila's pages, rendered from a kernel that survives a reload."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from nbformat import NotebookNode
from tornado.web import authenticated
from voila.configuration import VoilaConfiguration
from voila.notebook_renderer import NotebookRenderer
from voila.paths import collect_template_paths
from voila.tornado.handler import TornadoVoilaHandler
from voila.utils import get_page_config

from ._authentication import override_routes
from ._execution import RUN_NOTICE_PATTERN
from ._kernels import KernelPool, NotebookRun
from ._slides import get_slide_type, get_visible_source, is_deck, read_slide_assets

TEMPLATE_NAME = "mlpcore"


class PresentationHandler(TornadoVoilaHandler):
    """Renders a notebook as Voila does, except that it reuses the kernel and continues after an error."""

    def initialize(self, **kwargs: Any) -> None:
        self.pool: KernelPool = kwargs.pop("pool")
        super().initialize(**kwargs)

    async def get_generator(self, path: str) -> AsyncIterator[str]:
        """Yield the page's HTML in chunks, as the cells finish."""
        renderer = NotebookRenderer(
            request_handler=self,
            notebook_path=path,
            voila_configuration=self.voila_configuration,
            traitlet_config=self.traitlet_config,
            template_paths=self.template_paths,
            config_manager=self.config_manager,
            contents_manager=self.contents_manager,
            kernel_spec_manager=self.kernel_spec_manager,
            base_url=self.base_url,
            page_config=get_page_config(self.base_url, self.settings, self.log, self.voila_configuration),
        )
        await renderer.initialize()
        self.set_header("Cache-Control", "no-store")
        _ = self.xsrf_token  # Sets the cookie that the page's unload request needs.
        run = await self.pool.acquire_run(path, renderer.notebook)
        template_context = {
            "frontend": "voila",
            "main_js": "voila.js",
            "kernel_start": lambda notebook: run.kernel.kernel_id,
            "cell_generator": lambda notebook, kernel_id: _generate_cells(notebook, run),
            "describe_errors": run.describe_errors,
            "slide_assets": read_slide_assets(),
            "is_deck": is_deck(renderer.notebook),
            "get_slide_type": get_slide_type,
            "get_visible_source": get_visible_source,
        }
        try:
            async for html, _ in renderer.exporter.generate_from_notebook_node(
                renderer.notebook, renderer.resources, template_context, renderer.page_config
            ):
                yield html
        finally:
            await self.pool.finish_request(run)


async def _generate_cells(notebook: NotebookNode, run: NotebookRun) -> AsyncIterator[NotebookNode]:
    """Yield the cells of `notebook` with the outputs of `run`, without warnings or the notice to run them."""
    futures = iter(run.outputs)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            outputs = await asyncio.shield(next(futures))
            cell.outputs = [output for output in outputs if output.get("name") != "stderr"]
        else:
            cell.source = RUN_NOTICE_PATTERN.sub("", cell.source)
        yield cell


class UnloadHandler(APIHandler):
    """Receives the shutdown request that Voila's page sends on unload, which may be only a reload."""

    def initialize(self, pool: KernelPool) -> None:
        self.pool = pool

    @authenticated
    def post(self, kernel_id: str) -> None:
        self.pool.release_kernel(kernel_id)
        self.set_status(204)
        self.finish()


def add_presentation_routes(server: ServerApp) -> None:
    """Replace Voila's handlers for rendering a notebook and for shutting down its kernel."""
    pool = KernelPool(server.kernel_manager)
    arguments = {
        "pool": pool,
        "config": server.config,
        "template_paths": collect_template_paths(["voila", "nbconvert"], TEMPLATE_NAME),
        "voila_configuration": VoilaConfiguration(parent=server),
    }
    override_routes(
        server,
        [
            (r"/voila/render/(.*\.ipynb)", PresentationHandler, arguments),
            (r"/voila/api/shutdown/(.*)", UnloadHandler, {"pool": pool}),
        ],
    )
