"""The synthesised vowels, analysed by methods that know nothing of the synthesiser."""

import numpy as np
import pytest
from scipy import linalg, signal

from mlpcore.data import vowels
from mlpcore.explorers._vowel_sound import SAMPLE_RATE, synthesise_vowel

VOWELS = vowels()
MEAN_FORMANTS = {word: VOWELS.X[VOWELS.labels == word].mean(axis=0) for word in VOWELS.classes.tolist()}


def estimate_formants(samples, order=12):
    """Return the frequencies of the narrow resonances that linear prediction finds, in increasing order."""
    emphasised = signal.lfilter([1, -0.95], 1, samples)
    autocorrelation = signal.correlate(emphasised, emphasised)[len(samples) - 1 :][: order + 1]
    poles = np.roots([1, *-linalg.solve_toeplitz(autocorrelation[:-1], autocorrelation[1:])])
    return np.sort(np.angle(poles[(poles.imag > 0) & (np.abs(poles) > 0.9)])) * SAMPLE_RATE / (2 * np.pi)


@pytest.mark.parametrize("word", MEAN_FORMANTS)
def test_synthesise_vowel_has_spectral_peaks_at_formants(word):
    formants = MEAN_FORMANTS[word]
    # A window of 10 ms is too short to resolve the harmonics of the pitch, so it shows their envelope.
    frequencies, power = signal.welch(synthesise_vowel(*formants), SAMPLE_RATE, nperseg=160, nfft=4096)
    peak_indices, _ = signal.find_peaks(power)
    lowest_indices = peak_indices[frequencies[peak_indices] > 200][:2]
    assert frequencies[lowest_indices] == pytest.approx(formants, abs=60)


def test_synthesise_vowel_formants_match_linear_prediction():
    for formants in np.random.default_rng(0).uniform((250, 1100), (900, 3500), (20, 2)):
        assert estimate_formants(synthesise_vowel(*formants))[:2] == pytest.approx(formants, abs=40)


@pytest.mark.parametrize("formants", [(150, 400), (150, 3750), (1350, 400), (1350, 3750), (800, 800)])
def test_synthesise_vowel_at_extreme_formants_is_bounded_and_fades(formants):
    samples = synthesise_vowel(*formants)
    assert np.abs(samples).max() == pytest.approx(0.5)
    assert samples[0] == samples[-1] == 0
