"""The probe of lessons 10 to 12: a click reads the posteriors and, on a formant plane, plays the vowel."""

import numpy as np
import pytest

from mlpcore.explorers._vowel_sound import synthesise_vowel
from mlpcore.explorers.changing_priors import Speech
from mlpcore.explorers.hidden_units import DeepOrWide, HiddenUnits
from mlpcore.explorers.outputs_as_posteriors import Costs, Rejection

from ..support.explorer_driver import ExplorerDriver


def click_plane_twice(explorer):
    """Return the clicked point in data coordinates, the sounds played, and the figure's text."""
    sounds = []
    with ExplorerDriver(explorer) as driver:
        driver.view.send_sound = lambda samples, sample_rate: sounds.append(samples)
        target = driver.page.targets[0]
        left, top, right, bottom = target.box
        position = np.array([left + 0.3 * (right - left), top + 0.4 * (bottom - top)])
        for _ in range(2):  # The second click is on the probe itself.
            driver.click(position)
            driver.settle()
        assert driver.page.targets[0].at == pytest.approx(position, abs=0.5)
        return target.to_data(position), sounds, " ".join(text for text, _ in driver.page.texts)


@pytest.mark.parametrize(
    ("explorer_class", "presets"),
    [(HiddenUnits, {}), (DeepOrWide, {"data": "heed or hod"}), (Costs, {}), (Rejection, {}), (Speech, {})],
)
def test_click_on_formant_plane_plays_vowel_and_shows_posterior(explorer_class, presets):
    explorer = explorer_class(**presets)
    point, sounds, text = click_plane_twice(explorer)
    model = explorer.models[0] if explorer_class is DeepOrWide else explorer.model
    probe = explorer.probe if max(explorer.probe) > 1 else point
    assert len(sounds) == 2 and sounds[0] == pytest.approx(synthesise_vowel(*point))
    assert f"{model.predict_proba([probe]).max():.2f}" in text and "Click to hear" in text


def test_click_on_other_plane_is_silent():
    _, sounds, text = click_plane_twice(HiddenUnits(data="moons"))
    assert sounds == [] and "Click to hear" not in text
