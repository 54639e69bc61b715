"""The names that come from SciPy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scipy.signal import *  # noqa: F403

# ruff: noqa: F405, RUF022
__all__ = [
    # Filter design
    "band_stop_obj", "bessel", "besselap", "buttap", "butter", "buttord", "cheb1ap", "cheb1ord", "cheb2ap",
    "cheb2ord", "cheby1", "cheby2", "ellip", "ellipap", "ellipord", "firls", "firwin", "firwin2", "firwin_2d",
    "gammatone", "iircomb", "iirdesign", "iirfilter", "iirnotch", "iirpeak", "kaiser_atten", "kaiser_beta",
    "kaiserord", "minimum_phase", "remez", "savgol_coeffs", "BadCoefficients",
    # Conversions and states
    "abcd_normalize", "bilinear", "bilinear_zpk", "cont2discrete", "invres", "invresz", "lfilter_zi",
    "lfiltic",
    "lp2bp", "lp2bp_zpk", "lp2bs", "lp2bs_zpk", "lp2hp", "lp2hp_zpk", "lp2lp", "lp2lp_zpk", "normalize",
    "residue", "residuez", "sos2tf", "sos2zpk", "sosfilt_zi", "ss2tf", "ss2zpk", "tf2sos", "tf2ss", "tf2zpk",
    "unique_roots", "zpk2sos", "zpk2ss", "zpk2tf",
    # Responses
    "findfreqs", "freqs", "freqs_zpk", "freqz", "freqz_sos", "freqz_zpk", "group_delay", "sosfreqz",
    # Linear systems
    "StateSpace", "TransferFunction", "ZerosPolesGain", "bode", "dbode", "dfreqresp", "dimpulse", "dlsim",
    "dlti", "dstep", "freqresp", "impulse", "lsim", "lti", "place_poles", "step",
    # Windows, and arrays made from sizes alone
    "check_COLA", "check_NOLA", "closest_STFT_dual_window", "correlation_lags", "czt_points", "get_window",
    "max_len_seq", "unit_impulse", "windows",
]  # fmt: skip
