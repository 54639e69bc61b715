"""SigMF pairs and archives whose data file holds samples and nothing else."""

import tarfile
import time
from pathlib import Path

from .._core.cached import cached
from ._json import JsonObject, json_text
from ._sigmf import DATA_SUFFIX, META_SUFFIX, pair_paths
from ._sigmf_metadata import layout_fields
from ._target import Signal, Target

_SPEC_VERSION = "1.2.5"
_STALE_KEYS = ("core:dataset", "core:trailing_bytes", "core:header_bytes", "core:sha512")
_CHECKSUM_DIGITS = 128


class SigmfPair(Target):
    wants_checksum = True

    def __init__(self, path: Path, signal: Signal, metadata: JsonObject) -> None:
        super().__init__(path, signal)
        layout = layout_fields(signal.format.datatype, signal.channels, signal.sample_rate)
        fields = _fresh(metadata["global"]) | layout
        fields.setdefault("core:version", _SPEC_VERSION)
        self._document: JsonObject = metadata | {
            "global": fields,
            "captures": list(map(_fresh, metadata["captures"])),
        }

    @cached
    def paths(self) -> tuple[Path, ...]:
        return pair_paths(self.path)

    def metadata(self, checksum: str | None) -> bytes:
        return self._text({"core:sha512": checksum}) if checksum else self._unfinished_text

    @cached
    def _unfinished_text(self) -> bytes:
        """With room for the checksum, so that adding it cannot fail on a full disk."""
        return self._text({}).ljust(len(self.metadata("0" * _CHECKSUM_DIGITS)))

    def _text(self, more: JsonObject) -> bytes:
        return json_text(self._document | {"global": self._document["global"] | more})


class SigmfArchive(SigmfPair):
    """The samples are the last member, so that they can grow."""

    def __init__(self, path: Path, signal: Signal, metadata: JsonObject) -> None:
        super().__init__(path, signal, metadata)
        self.paths, self._time = (path,), int(time.time())

    def around(self, frames: int, checksum: str | None) -> tuple[bytes, bytes]:
        text, size = self.metadata(checksum), frames * self.signal.frame_bytes
        head = self._header_of(META_SUFFIX, len(text)) + text + bytes(-len(text) % tarfile.BLOCKSIZE)
        tail = bytes(-size % tarfile.BLOCKSIZE + 2 * tarfile.BLOCKSIZE)
        return head + self._header_of(DATA_SUFFIX, size), tail

    def _header_of(self, suffix: str, size: int) -> bytes:
        name = self.path.stem.strip(".") or "recording"
        entry = tarfile.TarInfo(f"{name}/{name}{suffix}")
        entry.size, entry.mtime = size, self._time
        entry.pax_headers = {"size": str(size)}  # or the header would gain this at 8 GiB, and grow
        return entry.tobuf(tarfile.PAX_FORMAT)


def _fresh(fields: JsonObject) -> JsonObject:
    return {key: value for key, value in fields.items() if key not in _STALE_KEYS}
