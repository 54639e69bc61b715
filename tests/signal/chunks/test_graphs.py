"""Graphs grow in step with the chunks, no task takes a whole array, and tasks can travel and run again."""

import math

import numpy as np
import pytest

from benchmarks.checking import arrays_in
from tests.chunking import computed, da, dask, nothing_computed
from tests.oracle import noise
from whitecap import radar, signal

from .calls import CALLS, A, B, Draw, less_its_mean

cloudpickle = pytest.importorskip("cloudpickle")
CHUNKS, CHUNK = 64, 2**22  # so that the whole is too large to be joined
SHORT_TIME = signal.ShortTimeFFT(np.hanning(256), 128, 1.0)
ON_A_LONG_SIGNAL = {
    "lfilter": (4, lambda x: signal.lfilter(B, A, x)),
    "decimate": (9, lambda x: signal.decimate(x, 10)),
    "gustafsson": (18, lambda x: signal.filtfilt(B, A, x, method="gust")),
    "convolve": (3, lambda x: signal.convolve(np.ones(500), x)),
    "convolve2d": (5, lambda x: signal.convolve2d(x[None], np.ones((5, 5)), "same", "wrap")),
    "resample_poly": (4, lambda x: signal.resample_poly(x, 2, 3, padtype="reflect")),
    "median padding": (9, lambda x: signal.resample_poly(x, 2, 3, padtype="median")),
    "welch": (5, lambda x: signal.welch(x, detrend=less_its_mean)[1]),
    "csd": (11, lambda x: signal.csd(np.ones(1000), x)[1]),
    "stft": (5, lambda x: signal.stft(x, boundary="odd")[2]),
    "there and back": (11, lambda x: SHORT_TIME.istft(SHORT_TIME.stft_detrend(x, less_its_mean))),
    "cwt": (12, lambda x: signal.cwt(x, signal.ricker, range(1, 9))),
    "detrend": (11, signal.detrend),
    "freq_shift": (4, lambda x: signal.freq_shift(x, [[1], [2]], 7)),
    "mvdr": (9, lambda x: radar.mvdr(x[None], [1])),
}


def tasks_in(y):
    return len(y.dask.cull(set(dask.core.flatten(y.__dask_keys__()))))


@pytest.mark.parametrize(("most", "call"), ON_A_LONG_SIGNAL.values(), ids=ON_A_LONG_SIGNAL)
def test_a_few_tasks_a_chunk_and_no_giant_chunk(most, call):
    with nothing_computed():
        y = call(da.ones(CHUNKS * CHUNK, chunks=CHUNK))
    assert CHUNKS < tasks_in(y) <= (most + 1) * CHUNKS
    assert math.prod(y.chunksize) * y.itemsize <= 2**27


@pytest.mark.parametrize("method", ["direct", "fft"])
def test_halos_in_three_dimensions_cost_a_task_a_face(method):
    x = da.ones((1024,) * 3, chunks=256)
    y = signal.convolve(x, np.ones((5, 5, 5)), "same", method)
    assert y.chunks == x.chunks
    assert tasks_in(y) <= (1 + 1 + 6) * x.npartitions
    assert tasks_in(y[:9, :9, :9]) <= 3 * 2**3


def test_result_far_larger_than_the_data_is_cut_finer():
    spectra = signal.spectrogram(da.ones(2**22, chunks=2**20), nperseg=256, noverlap=255)[2]
    assert math.prod(spectra.chunksize) * spectra.itemsize <= 1.01 * 2**27


@pytest.mark.parametrize("call", [signal.periodogram, lambda x: signal.correlate(x, x)])
def test_long_signal_is_never_gathered_silently(call):
    with pytest.raises(ValueError, match=r"rechunk\(\{0: -1\}\)"):
        call(da.ones(CHUNKS * CHUNK, chunks=CHUNK))


def test_task_names_depend_on_every_argument_of_code_in_tiles():
    x, taps = da.ones((40, 40), chunks=9), np.ones((3, 3))

    def names():
        return [
            *(signal.fftconvolve(x, each, mode).name for each in (taps, -taps) for mode in ("full", "same")),
            *(signal.stft(x, nperseg=8, boundary=each)[2].name for each in ("even", "odd")),
            *(signal.welch(x, nperseg=8, detrend=lambda s, by=by: s - by)[1].name for by in (1, 2)),
            *(signal.cspline1d_eval(taps[0], x, dx).name for dx in (1, 2)),
            *(signal.freq_shift(x, [[freq]], 7).name for freq in (1, 2)),
            *(signal.resample(x, count).name for count in (20, 21)),
        ]

    assert len(set(names())) == len(names())
    assert names() == names()


@pytest.mark.parametrize(
    "name", ["sosfiltfilt", "convolution", "welch", "short_time_class", "whole_transforms"]
)
def test_tasks_pickle_and_leave_their_inputs_alone(name):
    def read_only(x):
        def frozen(block):
            block = block.copy()
            block.flags.writeable = False
            return block

        return da.from_array(x, 11).map_blocks(frozen, dtype=x.dtype)

    found = computed(cloudpickle.loads(cloudpickle.dumps(arrays_in(CALLS[name](Draw(0, read_only))))))
    for ours, expected in zip(found, arrays_in(CALLS[name](Draw(0, np.asarray))), strict=True):
        np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-11 * abs(expected).max())


def test_sum_over_many_chunks():
    x = noise(3000)
    np.testing.assert_allclose(
        computed(signal.welch(da.from_array(x, 10), nperseg=16)[1]), signal.welch(x, nperseg=16)[1]
    )


def test_automatic_method_confines_a_nan_as_in_memory():
    x, taps = noise(200_000), noise(1000)
    x[5000] = np.nan
    assert signal.choose_conv_method(x, taps) == "fft"
    assert np.isnan(computed(signal.convolve(da.from_array(x, 100_000), taps))).sum() == len(taps)


def test_lazy_weights_are_checked_when_they_are_computed():
    with nothing_computed():
        power = signal.lombscargle(
            da.arange(9.0), da.ones(9), [1.0, 2.0], weights=da.arange(9.0, chunks=4) - 1
        )
    with pytest.raises(ValueError, match="weights must not be negative"):
        computed(power)


WITH_A_LAZY_SETTING = {
    "b": lambda x, lazy: signal.lfilter(lazy, A, x),
    "sos": lambda x, lazy: signal.sosfiltfilt(lazy, x),
    "zi of data in memory": lambda x, lazy: signal.lfilter(B, A, np.ones(9), zi=lazy[:2]),
    "taps of data in memory": lambda x, lazy: signal.upfirdn(lazy, np.ones(9)),
    "cval": lambda x, lazy: signal.upfirdn(B, x, cval=lazy[0]),
    "window": lambda x, lazy: signal.istft(x.reshape(4, -1), window=lazy),
    "bp": lambda x, lazy: signal.detrend(x, bp=lazy.astype(int)),
    "widths": lambda x, lazy: signal.cwt(x, signal.ricker, lazy),
    "pole": lambda x, lazy: signal.symiirorder1(x, 1, lazy[0]),
    "frequency": lambda x, lazy: signal.chirp(x, lazy[0], 1, 2),
    "cells": lambda x, lazy: radar.ca_cfar(x, 1, lazy[0].astype(int)),
}


@pytest.mark.parametrize("call", WITH_A_LAZY_SETTING.values(), ids=WITH_A_LAZY_SETTING)
def test_lazy_argument_that_the_host_must_read_is_refused(call):
    with nothing_computed(), pytest.raises(NotImplementedError, match=r"Dask array.*\.compute\(\)"):
        call(da.ones(40, chunks=9), da.ones(6))
