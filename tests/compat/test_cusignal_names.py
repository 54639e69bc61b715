import importlib
import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest

from whitecap.compat import cusignal

_SEGMENTS = "nperseg=None, noverlap=None, nfft=None, detrend='constant'"
_SCALES = "return_onesided=True, scaling='density', axis=-1"
_ENDS = "axis=-1, padtype='odd', padlen=None, method='pad', irlen=None"
_SHARED = "strides=None, order='C', stream=0, portable=False, wc=True"
_PLAIN_WINDOWS = "barthann bartlett blackman blackmanharris bohman boxcar cosine flattop hamming hann nuttall"
# By the module of cuSignal 23.08 that defined them.
SIGNATURES = {
    "acoustics.cepstrum": {
        "real_cepstrum complex_cepstrum": "x, n=None, axis=-1",
        "inverse_complex_cepstrum": "ceps, ndelay",
        "minimum_phase": "x, n=None",
    },
    "bsplines.bsplines": {"cubic quadratic": "x", "gauss_spline": "x, n"},
    "convolution.convolve": {
        "convolve": "in1, in2, mode='full', method='auto'",
        "fftconvolve": "in1, in2, mode='full', axes=None",
        "convolve2d": "in1, in2, mode='full', boundary='fill', fillvalue=0",
        "choose_conv_method": "in1, in2, mode='full', measure=False",
        "convolve1d2o convolve1d3o": "in1, in2, mode='valid', method='direct'",
    },
    "convolution.correlate": {
        "correlate": "in1, in2, mode='full', method='auto'",
        "correlate2d": "in1, in2, mode='full', boundary='fill', fillvalue=0",
        "correlation_lags": "in1_len, in2_len, mode='full'",
    },
    "demod.demod": {"fm_demod": "x, axis=-1"},
    "estimation.filters": {"KalmanFilter": f"dim_x, dim_z, dim_u=0, points=1, dtype={np.float32}"},
    "filter_design.fir_filter_design": {
        "firwin": "numtaps, cutoff, width=None, window='hamming', pass_zero=True, scale=True, nyq=None, "
        "fs=None, gpupath=True",
        "firwin2": "numtaps, freq, gain, nfreqs=None, window='hamming', nyq=None, antisymmetric=False, "
        "fs=None, gpupath=True",
        "kaiser_atten": "numtaps, width",
        "kaiser_beta": "a",
        "cmplx_sort": "p",
    },
    "filtering.filtering": {
        "lfilter": "b, a, x, axis=-1, zi=None",
        "lfilter_zi": "b, a",
        "filtfilt": f"b, a, x, {_ENDS}",
        "firfilter": "b, x, axis=-1, zi=None",
        "firfilter_zi": "b",
        "firfilter2": f"b, x, {_ENDS}",
        "sosfilt": "sos, x, axis=-1, zi=None",
        "wiener": "im, mysize=None, noise=None",
        "hilbert": "x, N=None, axis=-1",
        "hilbert2": "x, N=None",
        "detrend": "data, axis=-1, type='linear', bp=0, overwrite_data=False",
        "freq_shift": "x, freq, fs",
        "channelize_poly": "x, h, n_chans",
    },
    "filtering.resample": {
        "decimate": "x, q, n=None, axis=-1, zero_phase=True, gpupath=True",
        "resample": "x, num, t=None, axis=0, window=None, domain='time'",
        "resample_poly": "x, up, down, axis=0, window=('kaiser', 5.0), gpupath=True",
        "upfirdn": "h, x, up=1, down=1, axis=-1",
    },
    "io.reader": {
        "read_bin": f"file, buffer=None, dtype={np.uint8}, num_samples=None, offset=0",
        "unpack_bin": "binary, dtype, endianness='L'",
        "read_sigmf": "data_file, meta_file=None, buffer=None, num_samples=None, offset=0",
    },
    "io.writer": {
        "write_bin": "file, binary, buffer=None, append=True",
        "pack_bin": "in1",
        "write_sigmf": "data_file, data, buffer=None, append=True",
    },
    "peak_finding.peak_finding": {
        "argrelmin argrelmax": "data, axis=0, order=1, mode='clip'",
        "argrelextrema": "data, comparator, axis=0, order=1, mode='clip'",
    },
    "radartools.beamformers": {"mvdr": "x, sv, calc_cov=True"},
    "radartools.radartools": {
        "pulse_compression": "x, template, normalize=False, window=None, nfft=None",
        "pulse_doppler": "x, window=None, nfft=None",
        "ambgfun": "x, fs, prf, y=None, cut='2d', cutValue=0",
        "ca_cfar": "array, guard_cells, reference_cells, pfa=0.001",
        "cfar_alpha": "pfa, N",
    },
    "spectral_analysis.spectral": {
        "periodogram": f"x, fs=1.0, window='boxcar', nfft=None, detrend='constant', {_SCALES}",
        "welch": f"x, fs=1.0, window='hann', {_SEGMENTS}, {_SCALES}, average='mean'",
        "csd": f"x, y, fs=1.0, window='hann', {_SEGMENTS}, {_SCALES}, average='mean'",
        "coherence": f"x, y, fs=1.0, window='hann', {_SEGMENTS}, axis=-1",
        "spectrogram": f"x, fs=1.0, window=('tukey', 0.25), {_SEGMENTS}, {_SCALES}, mode='psd'",
        "stft": "x, fs=1.0, window='hann', nperseg=256, noverlap=None, nfft=None, detrend=False, "
        "return_onesided=True, boundary='zeros', padded=True, axis=-1",
        "istft": "Zxx, fs=1.0, window='hann', nperseg=None, noverlap=None, nfft=None, input_onesided=True, "
        "boundary=True, time_axis=-1, freq_axis=-2",
        "lombscargle": "x, y, freqs, precenter=False, normalize=False",
        "vectorstrength": "events, period",
    },
    "utils.arraytools": {
        "get_shared_mem": f"shape, dtype={np.float32}, {_SHARED}",
        "get_shared_array": f"data, {_SHARED}",
        "get_pinned_mem": "shape, dtype",
        "get_pinned_array": "data",
        "from_pycuda": "pycuda_arr, device=0",
    },
    "waveforms.waveforms": {
        "chirp": "t, f0, t1, f1, method='linear', phi=0, vertex_zero=True, type='real'",
        "gausspulse": "t, fc=1000, bw=0.5, bwr=-6, tpr=-60, retquad=False, retenv=False",
        "sawtooth": "t, width=1",
        "square": "t, duty=0.5",
        "unit_impulse": f"shape, idx=None, dtype={float}",
    },
    "wavelets.wavelets": {
        "cwt": "data, wavelet, widths",
        "morlet": "M, w=5.0, s=1.0, complete=True",
        "morlet2": "M, s, w=5",
        "ricker": "points, a",
        "qmf": "hk",
    },
    "windows.windows": {
        f"{_PLAIN_WINDOWS} parzen triang": "M, sym=True",
        "get_window": "window, Nx, fftbins=True",
        "chebwin": "M, at, sym=True",
        "exponential": "M, center=None, tau=1.0, sym=True",
        "gaussian": "M, std, sym=True",
        "general_cosine": "M, a, sym=True",
        "general_gaussian": "M, p, sig, sym=True",
        "general_hamming": "M, alpha, sym=True",
        "kaiser": "M, beta, sym=True",
        "taylor": "M, nbar=4, sll=30, norm=True, sym=True",
        "tukey": "M, alpha=0.5, sym=True",
    },
}
MEMBERS = {
    name: (module, signature)
    for module, members in SIGNATURES.items()
    for names, signature in members.items()
    for name in names.split()
}


def test_the_top_level_has_cusignals_99_names_and_its_subpackages():
    assert set(cusignal.__all__) == set(MEMBERS) - {"ca_cfar", "cfar_alpha", "correlation_lags"}
    assert len(cusignal.__all__) == 99
    others = {name for name in dir(cusignal) if name[0] != "_"} - set(cusignal.__all__)
    assert others == {module.partition(".")[0] for module in SIGNATURES}


@pytest.mark.parametrize("name", MEMBERS)
def test_signature_and_paths(name):
    module, expected = MEMBERS[name]
    member = getattr(importlib.import_module(f"{cusignal.__name__}.{module}"), name)
    shown = (each.replace(annotation=each.empty) for each in inspect.signature(member).parameters.values())
    assert str(inspect.Signature(list(shown))) == f"({expected})"
    assert getattr(getattr(cusignal, module.partition(".")[0]), name) is member
    assert getattr(cusignal, name, member) is member
    assert pickle.loads(pickle.dumps(member)) is member


def test_a_fresh_program_imports_by_any_path_and_starts_no_gpu():
    code = """
import sys, whitecap
whitecap.compat
assert "numpy" not in sys.modules
from whitecap.compat.cusignal.filter_design.fir_filter_design import firwin
from whitecap.compat.cusignal.filtering import resample
import whitecap.compat.cusignal as cusignal
assert (firwin, resample) == (cusignal.firwin, cusignal.resample)
assert cusignal.windows.windows.hann is cusignal.hann
assert not {"cupy", "numba", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
