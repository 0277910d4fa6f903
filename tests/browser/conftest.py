import os

import pytest

from ..support.jupyter_session import CHROMIUM, start_jupyterlab

# With this setting, widget callbacks run on a second thread while cells run, which is the harder case.
SETTINGS = {"apputils-extension/kernels-settings": {"commsOverSubshells": "perCommTarget"}}


@pytest.fixture(scope="package")
def lab():
    """One server and browser for each worker. They stop before other packages' tests, which may need asyncio."""
    if not CHROMIUM:
        stop_test = pytest.fail if os.environ.get("CI") else pytest.skip
        stop_test("the browser tests need chromium on PATH")
    with start_jupyterlab(SETTINGS) as session:
        yield session
