"""Synthetic FM broadcasts, and measures of the sound that a receiver makes of them."""

import numpy as np

DEVIATION, PILOT = 75e3, 19e3
PROGRAMME = 0.9  # of full deviation; the pilot has the rest


def broadcast(
    seconds, sample_rate=2.4e6, offset=250_123.0, *, left=(1000, 0.4), right=(3000, 0.4), emphasis=75e-6,
    pilot=0.1, ppm=20, noise=0.003, seed=0,
):  # fmt: skip
    """Complex64 IQ of a station that sends one tone a channel, as (hertz, amplitude). No pilot means mono.

    A perfect receiver gives `tone(...)` of each. The phase is the exact integral of the multiplex.
    """
    t = np.arange(round(seconds * sample_rate)) / sample_rate
    carrier = PILOT * (1 + 1e-6 * ppm)
    lines = [(carrier, -1j * pilot)]  # each is the real part of amplitude * exp(2j * pi * hertz * t)
    for sign, (hertz, amplitude) in ((1, left), (-1, right)):
        half = -0.5j * PROGRAMME * amplitude * (1 + 2j * np.pi * hertz * (emphasis or 0))
        lines.append((hertz, half))
        if pilot:
            lines.append((2 * carrier + hertz, -0.5j * sign * half))
            lines.append((2 * carrier - hertz, -0.5j * sign * np.conj(half)))
    phase = 2 * np.pi * offset * t
    for hertz, amplitude in lines:
        phase += DEVIATION / hertz * abs(amplitude) * np.sin(2 * np.pi * hertz * t + np.angle(amplitude))
    hiss = np.random.default_rng(seed).standard_normal(2 * len(t), np.float32).view(np.complex64)
    return (0.7 * np.exp(1j * phase)).astype(np.complex64) + np.float32(noise) * hiss


def quantised(iq, dtype="u1"):
    """As raw IQ, of shape (n, 2)."""
    limits = np.iinfo(dtype)
    scale = 2.0 ** (limits.bits - 1)
    parts = np.stack([iq.real, iq.imag], axis=-1, dtype=float) * scale + (scale if limits.min == 0 else 0)
    return np.clip(np.rint(parts), limits.min, limits.max).astype(dtype)


def tone(hertz, amplitude, count, audio_rate=48000):
    return PROGRAMME * amplitude * np.sin(2 * np.pi * hertz * np.arange(count) / audio_rate)


def quality(audio, audio_rate=48000, tones=(1000, 3000), skip=0.02):
    """Separation and SINAD in decibels, each for the worse channel, without `skip` seconds at each end."""
    edge = round(skip * audio_rate)
    audio = np.asarray(audio, float)[:, edge:-edge]
    angles = 2 * np.pi * np.outer(np.arange(audio.shape[1]) / audio_rate, tones)
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=-1)  # [time, tone, part]
    fit = np.linalg.lstsq(waves.reshape(-1, 4), audio.T, rcond=None)[0].reshape(
        2, 2, 2
    )  # [tone, part, channel]
    power = (fit**2).sum(axis=1) / 2
    rest = [np.mean((audio[own] - waves[:, own] @ fit[own, :, own]) ** 2) for own in (0, 1)]
    separation = min(power[own, own] / power[own, 1 - own] for own in (0, 1))
    return 10 * np.log10(separation), 10 * np.log10(min(power[own, own] / rest[own] for own in (0, 1)))
