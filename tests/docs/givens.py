"""What a page's samples take for granted: modules, the reader's own arrays, and files in the current folder.

The function `for_PAGE` gives its variables. It may enter contexts on its stack.
"""

from pathlib import Path
from unittest import mock

import dask
import dask.array
import numpy as np
import pytest
import scipy
from distributed import LocalCluster

import whitecap
from tests import kinds
from tests.io.radio.servers import GREETING, RtlTcpServer
from tests.oracle import noise


def everywhere():
    modules = {"np": np, "scipy": scipy, "dask": dask, "whitecap": whitecap}
    modules |= {name: getattr(whitecap, name) for name in ("ndimage", "signal", "stream")}
    return modules | {"x": noise(4000), "image": noise((60, 80), "f4"), "threshold": 0.5, "fs": 48_000}


def _raw_iq(name, samples=2**18):
    noise(2 * samples, "u1").tofile(name)


def for_dask(stack):
    tifffile = pytest.importorskip("tifffile")
    Path("scan").mkdir()
    for index in range(3):
        tifffile.imwrite(f"scan/{index}.tif", (1400 + 300 * noise((30, 40), seed=index)).astype("u2"))
    whitecap.io.write_recording("capture", noise(20_000, "c8"), 1e6)
    cluster = LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    address = stack.enter_context(cluster).scheduler_address
    return {"scheduler_address": address, "shared_folder": Path("shared").resolve()}


def for_drop_in(stack):
    pytest.importorskip("skimage")
    return {}


def for_fm(stack):
    _raw_iq("band_98.1M_2400k.cu8")
    return {"freq": 1e3, "sample_rate": 2.4e6}


def for_fourier_filters_and_callbacks(stack):
    if kinds.gpu_problem():
        return {}
    import cupy

    return {"cupy": cupy, "image_on_gpu": cupy.asarray(noise((60, 80), "f4"))}


def for_image_filters(stack):
    return {"photo": noise((60, 80, 3), "u1"), "gray": noise((60, 80), "u1")}


def for_interpolation(stack):
    torch = pytest.importorskip("torch")
    return {"torch": torch, "moving": torch.from_numpy(noise((20, 30), "f4")), "target": torch.zeros(20, 30)}


def for_labels_and_distances(stack):
    return {"image": noise((10, 20, 30))}


def for_live_radios(stack):
    """A server of our own answers in the place of the page's."""
    server = stack.enter_context(RtlTcpServer(GREETING, noise(2**19, "u1").tobytes(), hang_up=True))
    real_open = whitecap.io.open_radio
    stack.enter_context(
        mock.patch.object(whitecap.io, "open_radio", lambda _, *a, **k: real_open(server.url, *a, **k))
    )
    return {"play": lambda audio: False}


def for_measurements(stack):
    return {"volume": dask.array.from_array(noise((60, 80)), 40)}


def for_medians_and_peaks(stack):
    return {"x": dask.array.from_array(noise(4000), 1000)}


def for_moving_from_cusignal(stack):
    return {"power": noise((40, 50), "f4") ** 2, "a": noise(5), "b": noise(3)}


def for_pytorch(stack):
    torch = pytest.importorskip("torch")
    stack.enter_context(torch.compiler.set_stance(force_backend="aot_eager"))  # Inductor takes half a minute
    return {}


def for_radar(stack):
    return {
        "echoes": noise((32, 256), "c8"),
        "chirp": noise(16, "c8"),
        "measurements": noise((2, 100_000, 1)),
    }


def for_recordings(stack):
    _raw_iq("g001_433.92M_250k.cu8")
    return {}


def for_streaming(stack):
    return {"taps": np.hanning(31), "chunks": np.array_split(noise(4000), 3), "play": len}
