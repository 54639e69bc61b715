"""Forward plus backward on float32 tensors, beside torchaudio and plain torch."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.ndimage
import scipy.signal

from whitecap import ndimage, signal

from ..devices import Cpu
from ..row import gaussian
from ..tables import if_it_works, table_line

_LENGTH = {"cuda": 2**20, "cpu": 2**16}
_SIDE = {"cuda": 4096, "cpu": 512}
_HOPELESS_MS = 100  # a peer this slow is timed once
_CHECKED_LINES = 2
_UP, _DOWN, _SEGMENT, _HOP, _SIGMA, _MEDIAN, _DEGREES = 160, 147, 512, 256, 2, 3, 30


class _Case(NamedTuple):
    name: str
    shape: tuple[int, int]
    call: Callable[..., Any]  # takes whitecap's package or SciPy's, the data, and any coefficients
    coefficients: tuple[np.ndarray, ...]
    peer_name: str
    peer: Callable[..., tuple[Callable[..., Any], list[Any]]]  # from ours, its function and coefficients
    targets: tuple[str, ...] = ("",)  # for the data alone, and then with the coefficients
    packages: tuple[Any, Any] = signal, scipy.signal


def lines(device: Cpu) -> Iterator[str]:
    import torch

    for case in _cases(device.name):
        x = torch.from_numpy(gaussian(case.shape, "f4", seed=0)).to(device.name).requires_grad_()
        for trains, target in enumerate(case.targets):
            coefficients = [each.astype(np.float32) for each in case.coefficients]
            tensors = [torch.from_numpy(each).to(x.device) for each in coefficients]
            own = [each.clone().requires_grad_() for each in tensors] if trains else coefficients
            _check(case, x, own)
            ours = device.median_ms(_step(functools.partial(case.call, case.packages[0]), x, own, trains))
            theirs = if_it_works(
                case.peer_name, functools.partial(_peer_ms, device, case, x, tensors, trains)
            )
            size = f"{case.shape[0]:,} by {case.shape[1]:,}"
            yield table_line(
                f"Training, {case.name}, {size}: data{' and coefficients' * trains}",
                f"{ours:.3g} ms",
                f"{theirs:.3g} ms {case.peer_name}" if theirs else "none",
                target if device.name == "cuda" else "",
            )
        device.release_memory()


def _peer_ms(device: Cpu, case: _Case, x: Any, ours: list[Any], trains: int) -> float:
    function, coefficients = case.peer(x, *ours)
    coefficients = [each.requires_grad_(bool(trains)) for each in coefficients]
    return device.median_ms(_step(function, x, coefficients, trains), _HOPELESS_MS)


def _step(function: Callable[..., Any], x: Any, coefficients: list[Any], trains: int) -> Callable[[], Any]:
    """As an optimiser would, it leaves trained coefficients with values that no cache has seen."""
    import torch

    with torch.no_grad():
        weights = torch.randn_like(function(x, *coefficients))
    trained = coefficients if trains else []
    nudges = [1e-6 * each.detach() * torch.rand_like(each) for each in trained]

    def step() -> Any:
        gradients = torch.autograd.grad(function(x, *coefficients), [x, *trained], weights)
        with torch.no_grad():
            for each, nudge in zip(trained, nudges, strict=True):
                each -= nudge
        return gradients

    return step


def _check(case: _Case, x: Any, coefficients: list[Any]) -> None:
    """Values and slopes against SciPy's in double precision. A signal's first lines stand for all."""
    import torch

    count = _CHECKED_LINES if case.packages[0] is signal else len(x)
    y = case.call(case.packages[0], x, *coefficients)[:count]
    tensors = [x, *(each for each in coefficients if torch.is_tensor(each))]
    hosted = [
        x[:count].numpy(force=True).astype(float),
        *(each.astype(np.float32).astype(float) for each in case.coefficients),
    ]
    expected = case.call(case.packages[1], *hosted)
    np.testing.assert_allclose(y.numpy(force=True), expected, rtol=0, atol=1e-4 * np.abs(expected).max())

    weights = gaussian(expected.shape, "f4", seed=1)
    gradients = torch.autograd.grad(y, tensors, torch.from_numpy(weights).to(x.device))
    for place, gradient in enumerate(gradients):
        # Along the gradient itself, where the slope is steepest and so no error can hide.
        direction = (gradient if place else gradient[:count]).numpy(force=True).astype(float)
        step = 1e-8 / np.abs(direction).max()
        moved = [each + step * direction if at == place else each for at, each in enumerate(hosted)]
        slope = np.sum(weights * (case.call(case.packages[1], *moved) - expected)) / step
        np.testing.assert_allclose(np.sum(direction**2), slope, rtol=1e-3, err_msg=case.name)


def _cases(device: str) -> list[_Case]:
    length, image, images = _LENGTH[device], (_SIDE[device],) * 2, (ndimage, scipy.ndimage)
    return [
        _Case(
            f"resample_poly {_UP}/{_DOWN}",
            (64, length),
            lambda package, x, taps: package.resample_poly(x, _UP, _DOWN, -1, taps),
            (scipy.signal.firwin(20 * _UP + 1, 1 / _UP, window=("kaiser", 5)),),
            "torchaudio",
            _resampler,
            ("3 times faster",) * 2,
        ),
        _Case(
            "lfilter, a biquad",
            (8, length),
            lambda package, x, b, a: package.lfilter(b, a, x),
            scipy.signal.butter(2, 0.1),
            "torchaudio",
            _biquad,
            ("10 times faster",) * 2,
        ),
        _Case(
            f"spectrogram of {_SEGMENT}",
            (64, length),
            lambda package, x, window: package.spectrogram(
                x, 1, window, noverlap=_SEGMENT - _HOP, detrend=False
            )[2],
            (scipy.signal.get_window("hann", _SEGMENT),),
            "torch",
            _spectrogram,
            ("", ""),
        ),
        _Case(
            "FIR of 63 taps",
            (64, length),
            lambda package, x, taps: package.upfirdn(taps, x),
            (scipy.signal.firwin(63, 0.2),),
            "torch",
            _fir,
            ("", ""),
        ),
        _Case(
            "gaussian_filter",
            image,
            lambda package, x: package.gaussian_filter(x, _SIGMA, mode="mirror"),
            (),
            "torch",
            _gaussian,
            packages=images,
        ),
        _Case(
            "median_filter",
            image,
            lambda package, x: package.median_filter(x, _MEDIAN, mode="mirror"),
            (),
            "torch",
            _median,
            packages=images,
        ),
        _Case(
            "linear rotate",
            image,
            lambda package, x: package.rotate(x, _DEGREES, reshape=False, order=1, mode="grid-constant"),
            (),
            "torch",
            _rotation,
            packages=images,
        ),
    ]


def _resampler(x: Any, taps: Any) -> tuple[Callable[..., Any], list[Any]]:
    """Its own filter, which is the module's buffer `kernel`."""
    import torchaudio

    module = torchaudio.transforms.Resample(_DOWN, _UP, dtype=x.dtype).to(x.device)
    return lambda x, kernel: module(x), [module.kernel]


def _biquad(x: Any, b: Any, a: Any) -> tuple[Callable[..., Any], list[Any]]:
    import torchaudio

    return lambda x, b, a: torchaudio.functional.lfilter(x, a_coeffs=a, b_coeffs=b, clamp=False), [b, a]


def _spectrogram(x: Any, window: Any) -> tuple[Callable[..., Any], list[Any]]:
    import torch

    def powers(x: Any, window: Any) -> Any:
        return torch.stft(x, _SEGMENT, _HOP, window=window, center=False, return_complex=True).abs() ** 2

    return powers, [window]


def _fir(x: Any, taps: Any) -> tuple[Callable[..., Any], list[Any]]:
    from torch.nn.functional import conv1d

    return lambda x, taps: conv1d(x[:, None], taps[None, None], padding=len(taps) - 1), [taps]


def _gaussian(x: Any) -> tuple[Callable[..., Any], list[Any]]:
    from torch.nn.functional import conv2d, pad

    radius = 4 * _SIGMA
    bell = scipy.signal.windows.gaussian(2 * radius + 1, _SIGMA)
    taps = x.new_tensor(bell / bell.sum()).view(1, 1, 1, -1)
    return lambda x: conv2d(conv2d(pad(x[None, None], [radius] * 4, "reflect"), taps), taps.mT), []


def _median(x: Any) -> tuple[Callable[..., Any], list[Any]]:
    from torch.nn.functional import pad, unfold

    return (
        lambda x: unfold(pad(x[None, None], [_MEDIAN // 2] * 4, "reflect"), _MEDIAN).median(dim=1).values,
        [],
    )


def _rotation(x: Any) -> tuple[Callable[..., Any], list[Any]]:
    """Its grid is made beforehand."""
    from torch.nn.functional import affine_grid, grid_sample

    cosine, sine = np.cos(np.radians(_DEGREES)), np.sin(np.radians(_DEGREES))
    grid = affine_grid(
        x.new_tensor([[[cosine, -sine, 0], [sine, cosine, 0]]]), [1, 1, *x.shape], align_corners=True
    )
    return lambda x: grid_sample(x[None, None], grid, align_corners=True), []
