"""A script whose first use of whitecap is under inductor. Its argument is the device."""

import sys

import numpy as np
import torch

import whitecap as wc

SOS = np.array([[0.2, 0.4, 0.2, 1, -0.4, 0.2]])


def chain(x, beta):
    return wc.signal.sosfilt(SOS, wc.signal.resample_poly(x, 3, 2, axis=-1, window=("kaiser", beta)))


def check(function, sources, *args):
    torch.compiler.reset()
    outcomes = []
    for each in (torch.compile(function, fullgraph=True), function):
        y = each(*args)
        outcomes.append((y, *torch.autograd.grad(y, sources, torch.ones_like(y))))
    torch.testing.assert_close(*outcomes)


x = torch.randn(2, 50, dtype=torch.float64, device=sys.argv[1], requires_grad=True)
for beta in (4.0, 9.0):  # the second graph differs only in its designed taps, and must miss the disk cache
    check(chain, [x], x, beta)
if x.is_cuda:  # for the CPU, inductor would spend a minute on C++
    layers = wc.nn.ResamplePoly(3, 2), wc.nn.FIR([1, 2]), wc.nn.SOS(SOS), wc.nn.Spectrogram(nperseg=16)
    model = torch.nn.Sequential(*layers).to(x.device, x.dtype)
    check(model, [x, *model.parameters()], x)
