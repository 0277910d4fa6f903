"""Replace the forbidden packages in a marking kernel with stubs. It is imported before the notebook's first cell.

Importing a stub succeeds, so an unused import costs no marks. Calling anything from a stub raises.
"""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from .selfcheck import FORBIDDEN_PACKAGES


class Stub(ModuleType):
    """A forbidden module, or any attribute or item of one."""

    def __getattr__(self, name: str) -> Stub:
        if name.startswith("__"):
            raise AttributeError(name)
        return Stub(f"{self.__name__}.{name}")

    def __getitem__(self, key: object) -> Stub:
        return Stub(f"{self.__name__}[{key!r}]")

    def __call__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise RuntimeError(f"{self.__name__} cannot be called during marking. Answers may use numpy only.")

    # Without this, iteration would fall back to __getitem__ and never end.
    __iter__ = __call__


class StubImporter(MetaPathFinder, Loader):
    """Imports every module of FORBIDDEN_PACKAGES as a Stub."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_forbidden = name.partition(".")[0] in FORBIDDEN_PACKAGES
        return ModuleSpec(name, self, is_package=True) if is_forbidden else None

    def create_module(self, spec: ModuleSpec) -> Stub:
        return Stub(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def install_stubs() -> None:
    """Make every later import of a forbidden package return a Stub."""
    sys.meta_path.insert(0, StubImporter())
