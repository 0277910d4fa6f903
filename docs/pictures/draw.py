"""Draw the README's figures into this directory: `python docs/pictures/draw.py`."""

from importlib import import_module
from pathlib import Path

from PIL import Image

from mlpcore.explorers import playground

OUTPUT_DIRECTORY = Path(__file__).parent
ANIMATION_STEP_COUNT = 236
THUMBNAIL_SCALE = 0.8
# The module, class and presets of one explorer for each lesson, in lesson order.
THUMBNAIL_EXPLORERS = [
    ("start_here", "FirstNetwork", {}),
    ("threshold_units", "Unit", {}),
    ("xor", "HiddenSpace", {}),
    ("decision_regions", "RegionBuilder", {}),
    ("delta_rule", "Downhill", {}),
    ("sigmoid_and_cross_entropy", "Race", {}),
    ("softmax", "TenVowels", {}),
    ("multilayer_networks", "Bumps", {}),
    ("backpropagation", "Stepper", {"position": 14}),
    ("training_methods", "Race", {}),
    ("hidden_units", "HiddenUnits", {}),
    ("outputs_as_posteriors", "InThePlane", {}),
    ("changing_priors", "TwoPriors", {}),
    ("workbench", "Playground", {"data": "spirals", "units": 8, "layers": 2, "units2": 8, "steps": 200}),
    ("mlp_from_scratch", "DrawDigit", {}),
    ("autodiff_and_frameworks", "ExpressionGraph", {}),
]


def draw_figures() -> None:
    """Write the animation, and a thumbnail for each lesson."""
    playground("spirals", hidden=(8, 6), rate=0.03, batch=30).animate(
        OUTPUT_DIRECTORY / "learning.gif", steps=ANIMATION_STEP_COUNT, scale=1
    )
    for lesson_number, (module_name, class_name, presets) in enumerate(THUMBNAIL_EXPLORERS):
        explorer_class = getattr(import_module(f"mlpcore.explorers.{module_name}"), class_name)
        image = explorer_class(**presets).render_page().rasterise(THUMBNAIL_SCALE)
        thumbnail = image.convert("RGB").quantize(dither=Image.Dither.NONE)
        thumbnail.save(OUTPUT_DIRECTORY / f"{lesson_number:02}.png", optimize=True)


if __name__ == "__main__":
    draw_figures()
