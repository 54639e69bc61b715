import pytest

from tests import kinds


@pytest.fixture(params=["numpy", "emulated", "cupy", "torch", "torch_cuda"])
def kind(request, monkeypatch):
    found = kinds.kind_named(request.param, monkeypatch)
    if request.param == "emulated":
        pytest.importorskip("numba_cuda")
        from . import emulated_gpu

        emulated_gpu.install(monkeypatch)
    return found
