"""Dispatch of pointer events, in pixels of the page, to the actions of handles and areas."""

from collections.abc import Sequence

import numpy as np

from .._validation import Array
from ..plots._page import PointerCallback, PointerTarget

DRAG_THRESHOLD_PX = 4  # A press that moves no further than this is a click.


class PointerDispatcher:
    """Tracks one gesture. A drag keeps the target that it started on."""

    def __init__(self) -> None:
        self._pressed: PointerTarget | None = None
        self._draggable: PointerTarget | None = None
        self._press_position = np.zeros(2)
        self._has_moved = False

    def dispatch(self, kind: str, position: Array, targets: Sequence[PointerTarget]) -> bool:
        """Handle a "down", "move", "up", "cancel" or "hover" event, and return whether it called an action."""
        if kind == "down":
            self._pressed = _find_target(position, [t for t in targets if t.move or t.click])
            # A click-only target must not hide a handle that lies under it.
            self._draggable = _find_target(position, [t for t in targets if t.move and t.at is not None])
            self._press_position = position
            self._has_moved = False
        target = self._pressed
        if kind == "hover" or (kind == "down" and not target):  # A finger cannot hover, so a tap counts.
            target = _find_target(position, [t for t in targets if t.hover])
            return target is not None and _call_action(target, target.hover, position)
        if not target:
            return False
        threshold = DRAG_THRESHOLD_PX if target.click else 0
        self._has_moved |= bool(np.hypot(*(position - self._press_position)) > threshold)
        if self._has_moved and not target.move and self._draggable:
            target = self._draggable
        if target.at is not None:  # A handle keeps its offset from the pointer, so it never jumps.
            position = position + target.at - self._press_position
        if kind in ("up", "cancel"):
            self._pressed = None
            return kind == "up" and not self._has_moved and _call_action(target, target.click, position)
        moves_on_press = target.at is None and not target.click
        return (self._has_moved or moves_on_press) and _call_action(target, target.move, position)


def _call_action(target: PointerTarget, action: PointerCallback | None, position: Array) -> bool:
    if action:
        action(target.to_data(np.clip(position, target.box[:2], np.subtract(target.box[2:], 1e-6))))
    return action is not None


def _find_target(position: Array, targets: Sequence[PointerTarget]) -> PointerTarget | None:
    """Return the nearest point within its radius, or else the nearest segment, or else the topmost area."""
    x, y = position
    candidates = []
    for target in reversed(targets):
        left, top, right, bottom = target.box
        if max(left - x, x - right, top - y, y - bottom) > target.radius:
            continue
        if target.ends is None:
            candidates.append((2, 0.0, target))
            continue
        start = target.ends[0]
        span = target.ends[1] - start
        nearest = start + span * np.clip((position - start) @ span / max(span @ span, 1e-9), 0, 1)
        distance = float(np.hypot(*(position - nearest)))
        if distance <= target.radius:
            candidates.append((int(span.any()), distance, target))
    return min(candidates, key=lambda candidate: candidate[:2])[2] if candidates else None
