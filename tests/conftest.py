import os
from pathlib import Path

import pytest

from tests import kinds

# The tests compile hundreds of kernels that no user needs. Subprocesses inherit this too.
os.environ.setdefault("WHITECAP_CACHE_DIR", str(Path(__file__).parents[1] / "build" / "test-kernels"))


@pytest.fixture(params=kinds.ALL)
def kind(request, monkeypatch):
    return kinds.kind_named(request.param, monkeypatch)
