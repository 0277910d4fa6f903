"""Synthesis of a vowel from its first two formants, by the source-filter model of speech."""

import numpy as np

from .._validation import Array

SAMPLE_RATE = 16_000
DURATION_SECONDS = 0.45
FADE_SECONDS = 0.04
PITCH_RANGE_HZ = (135, 105)  # A falling pitch sounds more like a spoken word than a constant one.
BANDWIDTHS_HZ = (80, 100, 150, 200, 250)


def synthesise_vowel(first_formant: float, second_formant: float) -> Array:
    """Return samples from −1 to 1, at SAMPLE_RATE, of a vowel with these formants in hertz."""
    times = np.arange(int(DURATION_SECONDS * SAMPLE_RATE)) / SAMPLE_RATE
    pitch = np.linspace(*PITCH_RANGE_HZ, len(times))
    # The source is one pulse for each cycle of the pitch.
    pulses = np.diff(np.floor(np.cumsum(pitch) / SAMPLE_RATE), prepend=-1)

    # The filter is a cascade of resonators. The higher formants are kept above the second.
    third_formant = max(2500, second_formant + 500)
    higher_formants = third_formant + np.array([0, 1000, 2000])
    formants = np.maximum([first_formant, second_formant, *higher_formants], 150)
    frequencies = np.fft.rfftfreq(len(times), 1 / SAMPLE_RATE)
    response = 1 / (1 + 1j * frequencies / 200)  # The voice loses 6 dB in each octave.
    for formant, bandwidth in zip(formants, BANDWIDTHS_HZ):
        response *= formant**2 / (formant**2 - frequencies**2 + 1j * bandwidth * frequencies)
    samples = np.fft.irfft(np.fft.rfft(pulses - pulses.mean()) * response)

    samples *= np.minimum(np.minimum(times, times[::-1]) / FADE_SECONDS, 1)
    return 0.5 * samples / np.abs(samples).max()
