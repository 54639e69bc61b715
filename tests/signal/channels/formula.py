import numpy as np


def channels_by_formula(x, h, width):
    """The defining sum, in double precision."""
    x, h = np.asarray(x), np.asarray(h)
    ages, rows = np.arange(len(h)), np.arange(x.shape[-1] // width)
    padded = np.concatenate([np.zeros((*x.shape[:-1], len(h))), x], axis=-1)
    windows = padded[..., len(h) + (rows + 1) * width - 1 - ages[:, None]]
    filters = h * np.exp(2j * np.pi * (np.outer(np.arange(width), ages) % width) / width)
    return (filters @ windows).astype(np.result_type(x, h, np.complex64))
