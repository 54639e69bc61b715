"""Tell from a path which kind of recording it is."""

from pathlib import Path

from ._problems import RecordingError
from ._sigmf import DATA_SUFFIX, META_SUFFIX, SigmfRecording, pair_paths, read_sigmf
from ._wav import WavRecording, read_wav

Recording = WavRecording | SigmfRecording

_SIGMF_PAIR = (META_SUFFIX, DATA_SUFFIX)
_SIGMF_ARCHIVES = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
_SIGMF_COLLECTION = ".sigmf-collection"
_WAV = (".wav", ".wave", ".rf64", ".bwf")
_OTHER_AUDIO = (".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".w64")
_NEVER_WRITTEN = (*_SIGMF_ARCHIVES, _SIGMF_COLLECTION, *_OTHER_AUDIO)


def read_recording(path: Path) -> Recording:
    """Read the header of a WAV file, or of a SigMF pair named by either file or by its base name."""
    if path.suffix in _SIGMF_PAIR or (not path.is_file() and any(map(Path.exists, pair_paths(path)))):
        return read_sigmf(path)
    if path.is_file() and path.name.endswith(_SIGMF_ARCHIVES):
        raise RecordingError(
            path, f"this is a SigMF archive; unpack it and name the {META_SUFFIX} file in it"
        )
    if path.is_file() and path.suffix == _SIGMF_COLLECTION:
        raise RecordingError(path, "this is a SigMF collection; name one of its recordings")
    return read_wav(path)


def check_name_suits(path: Path, recording: Recording) -> None:
    """Raise if `path` is a directory, or announces another kind of file than `recording` is."""
    if path.is_dir():  # as a SigMF base name it would put the pair beside the directory, not in it
        raise RecordingError(path, "this is a directory; name a file to write")
    foreign: tuple[str, ...]
    if isinstance(recording, WavRecording):
        kind, suffix, foreign = "WAV", _WAV[0], _SIGMF_PAIR
    else:
        kind, suffix, foreign = "a SigMF pair", META_SUFFIX, _WAV
    if path.name.lower().endswith((*foreign, *_NEVER_WRITTEN)):
        raise RecordingError(path, f"the output is {kind}, like the input; give it a name ending in {suffix}")
