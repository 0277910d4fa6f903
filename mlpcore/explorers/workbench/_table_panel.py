"""The columns of a user's table, each with buttons for its role."""

from functools import partial

from ..._validation import Array
from ...plots import Panel, truncate_text
from ...plots.style import GREY, INK, SMALL
from ._buttons import BUTTON_GAP, draw_button, get_button_height, measure_button
from ._scene import Scene
from ._tables import TableSource, compute_role_change

ROLES = ("label", "number", "category", "left out")


def draw_table_columns(panel: Panel, scene: Scene) -> None:
    """Draw as many columns as fit, with buttons for the other pages."""
    if not isinstance(scene.values.data, TableSource):
        panel = panel.inset(top=12).paragraph("Drop a .csv or .xlsx file anywhere on this figure.", bold=True)
        panel = panel.paragraph(
            "Each row is one example. The role of each column is guessed, and you can change it here.", GREY
        )
        if "upload" in scene.visible_names:
            draw_button(panel, 0, 6, "Choose a file", lambda _: scene.request_table())
        return
    table, roles = scene.list_roles()
    row_height = get_button_height(panel) + 4
    row_count = int(panel.height // row_height) - 1
    first = scene.values.first_column if scene.values.first_column < len(roles) else 0
    widths = [measure_button(role) - 6 for role in ROLES]
    buttons_left = min(panel.width - sum(widths) - 3 * BUTTON_GAP, 380)

    def set_role(name: str, role: str, _: Array) -> None:
        scene.set_controls(**compute_role_change(table, scene.problem.data, name, role))

    for index, (name, current, reason) in enumerate(roles[first : first + row_count]):
        y, x = index * row_height, buttons_left
        text = truncate_text(f"{name} ({reason})" if reason else name, SMALL, x - 6, current == "label")
        panel.text(
            (0, y + row_height / 2 - 2),
            text,
            GREY if current == "left out" else INK,
            SMALL,
            bold=current == "label",
        )
        for role, width in zip(ROLES, widths):
            is_selected = role == ("number" if current == "boolean" else current)
            can_change = (
                current != "label" and ("label" if role == "label" else "features") in scene.visible_names
            )
            action = partial(set_role, name, role) if can_change else None
            x = draw_button(
                panel, x, y, role, action, name=f"{name}: {role}", is_selected=is_selected, width=width
            )

    y, x = min(row_count, len(roles)) * row_height + 2, 0.0
    if len(roles) > row_count:
        last = min(first + row_count, len(roles))
        previous = scene.bind(first_column=max(first - row_count, 0)) if first else None
        x = draw_button(panel, x, y, "←", previous, name="Previous columns")
        x = draw_button(
            panel,
            x,
            y,
            "→",
            scene.bind(first_column=last) if last < len(roles) else None,
            name="Next columns",
        )
        x += 10 + panel.text((x, y + row_height / 2 - 2), f"{first + 1}–{last} of {len(roles)}", GREY, SMALL)
    if "upload" in scene.visible_names:
        draw_button(panel, x, y, "Another file", lambda _: scene.request_table())
