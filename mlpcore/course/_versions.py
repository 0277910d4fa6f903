"""Recognise the versions of a course file that hold no work of the user's."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

# Jupyter writes these keys when a notebook is only opened, run and saved.
VOLATILE_METADATA_KEYS = {
    "collapsed",
    "editable",
    "execution",
    "jp-MarkdownHeadingCollapsed",
    "jupyter",
    "kernelspec",
    "language_info",
    "scrolled",
    "trusted",
    "widgets",
}


def compute_checksum(content: bytes) -> str:
    """Return the SHA-256 digest of `content`."""
    return sha256(content).hexdigest()


def compute_fingerprint(content: bytes) -> str:
    """Return a digest of what an author writes in a notebook: sources, attachments and metadata.

    Running and saving a notebook does not change its fingerprint. Content that is not a notebook
    gets its checksum. Workspaces store fingerprints, so the result for a given notebook must not change.
    """
    try:
        notebook = json.loads(content)
        cells = []
        for cell in notebook["cells"]:
            source = "".join(cell["source"])
            if source.strip():  # Shift+Enter on the last cell appends an empty one.
                attachments = cell.get("attachments") or {}
                cells.append([cell["cell_type"], source, _filter_metadata(cell["metadata"]), attachments])
        authored = [cells, _filter_metadata(notebook["metadata"])]
    except ValueError, KeyError, TypeError, AttributeError:
        return compute_checksum(content)
    return compute_checksum(json.dumps(authored, sort_keys=True).encode())


def _filter_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Drop volatile keys, and the empty values that JupyterLab's property inspector adds."""
    return {
        key: value
        for key, value in metadata.items()
        if key not in VOLATILE_METADATA_KEYS and value not in ([], {}, {"slide_type": ""})
    }


@dataclass
class KnownVersions:
    """Digests of unedited course files.

    Attributes
    ----------
    checksums : set of str
        Of published files. A file with one of these can be replaced with no backup.
    fingerprints : set of str
        A file with one of these is unedited, though its outputs may be the user's.
    """

    checksums: set[str] = field(default_factory=set)
    fingerprints: set[str] = field(default_factory=set)

    def add(self, content: bytes, is_published: bool) -> None:
        """Record `content` as an unedited version."""
        self.fingerprints.add(compute_fingerprint(content))
        if is_published:
            self.checksums.add(compute_checksum(content))

    def is_unedited(self, content: bytes) -> bool:
        """Return whether `content` is a known version, apart from its outputs."""
        return compute_fingerprint(content) in self.fingerprints

    def is_published(self, content: bytes) -> bool:
        """Return whether `content` is a published version, byte for byte."""
        return compute_checksum(content) in self.checksums


def load_released_versions() -> KnownVersions:
    """Return the lessons of release 0.1.0, whose `copy` command kept no record of what it wrote."""
    digests = json.loads(Path(__file__).with_name("released.json").read_bytes())
    return KnownVersions(set(digests["checksums"]), set(digests["fingerprints"]))
