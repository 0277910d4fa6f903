"""Select the files of the wheel and the sdist, so that a user's files in the source tree are never packaged."""

import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE_CODE_SUFFIXES = {".py", ".js", ".css", ".j2", ".html", ".toml"}


class ManifestHook(BuildHookInterface):
    """Includes the package's source code and the files in mlpcore/course/manifest.toml."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        manifest = tomllib.loads((root / "mlpcore/course/manifest.toml").read_text(encoding="utf-8"))
        course_prefix = "mlpcore/" if self.target_name == "wheel" else ""
        for path in [*self.find_source_code(root), *manifest["package-data"]]:
            build_data["force_include"][str(root / path)] = path
        for path in manifest["course"]:
            build_data["force_include"][str(root / path)] = course_prefix + path

    def find_source_code(self, root: Path) -> list[str]:
        """Return the paths of the code in mlpcore/. In a clone, untracked files are omitted."""
        paths = {
            path.relative_to(root).as_posix()
            for path in (root / "mlpcore").rglob("*")
            if path.suffix in SOURCE_CODE_SUFFIXES and ".ipynb_checkpoints" not in path.parts
        }
        if (root / ".git").exists() and shutil.which("git"):
            listing = subprocess.check_output(
                ["git", "ls-files", "-z", "mlpcore"], cwd=root, encoding="utf-8"
            )
            for path in sorted(paths - set(listing.split("\0"))):
                self.app.display_warning(f"Not packaged, because git does not track it: {path}")
                paths.remove(path)
        return sorted(paths)
