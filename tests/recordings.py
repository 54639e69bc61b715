"""Real recordings, which live outside the repository."""

import os
from pathlib import Path

import pytest

_BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared" / "recordings"


def real_recording(name: str) -> Path:
    """The path of a recording. Skips the calling test if it is absent."""
    folder = Path(os.environ.get("WHITECAP_RECORDINGS") or _BESIDE_THE_CHECKOUT)
    if not (folder / name).is_file():
        pytest.skip(f"{name} is not in {folder}; set WHITECAP_RECORDINGS to the folder that holds it")
    return folder / name
