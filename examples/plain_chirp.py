"""Resamples a chirp with nothing but NumPy and SciPy. Try each of:

python examples/plain_chirp.py [SAMPLES]
whitecap run examples/plain_chirp.py
whitecap run --gpu --report examples/plain_chirp.py
"""

import sys

import numpy as np
from scipy import signal

samples = int(float(sys.argv[1])) if len(sys.argv) > 1 else 10**8

t = np.linspace(0, 10, samples, endpoint=False)
x = np.cos(-(t**2) / 6)
y = signal.resample_poly(x, 2, 3, window=("kaiser", 0.5))

print(f"{len(y)} samples, mean {y.mean():.9f}, power {np.mean(y**2):.9f}, middle {y[len(y) // 2]:.9f}")
