"""Encoding of a page and its status as one binary frame, which static/connection.js decodes."""

import json
import math
import struct
from typing import Any

import numpy as np

from ..plots import Page
from ..plots._page import PointerTarget, TextRecord

MIN_TEXT_SIZE_PX = 11  # The browser scrolls a figure rather than shrink its text below this.


def encode_frame(page: Page, status: dict[str, Any]) -> bytes:
    """Return the lengths of the first two parts, then the points, the JSON header and the images' pixels."""
    smallest_text = min((r.size for r in page.records if isinstance(r, TextRecord)), default=np.inf)
    header = status | {
        "size": (page.width, page.height),
        "min_width": page.width * MIN_TEXT_SIZE_PX / smallest_text,
        "is_narrow": page.is_narrow,
        "records": page.records,
        "outlines": page.outlines,
        "targets": [_describe_target(target) for target in page.targets],
    }
    points = page.get_points().tobytes()
    text = json.dumps(header, separators=(",", ":"), allow_nan=False, default=np.generic.item).encode()
    return b"".join([struct.pack("<II", len(points), len(text)), points, text, page.get_pixels()])


def _describe_target(target: PointerTarget) -> dict[str, Any]:
    ends = None if target.ends is None else target.ends.ravel().tolist()
    return {
        "box": target.box,
        "ends": ends and [0 if math.isnan(value) else round(value, 1) for value in ends],
        "radius": target.radius,
        "name": target.name,
        "actions": [name for name in ("move", "click", "hover") if getattr(target, name)],
    }
