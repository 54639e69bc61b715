"""Build WAV and SigMF files byte by byte, without the code under test."""

import io
import json
import struct
import tarfile
import zipfile
import zlib

import numpy as np

PCM, FLOAT = 1, 3
SIGMF_DATATYPES = [
    field + component
    for field in "rc"
    for component in ["i8", "u8"]
    + [kind + order for kind in ("f32", "f64", "i32", "i16", "u32", "u16") for order in ("_le", "_be")]
]


def chunk(name, body, order="<", size=None):
    return struct.pack(f"{order}4sI", name, len(body) if size is None else size) + body + bytes(len(body) % 2)


def fmt(tag=PCM, channels=1, rate=48000, bits=16, order="<", valid_bits=None, mask=0):
    """A fmt chunk; WAVE_FORMAT_EXTENSIBLE if `valid_bits` is given."""
    frame = channels * ((bits + 7) // 8)
    outer_tag = tag if valid_bits is None else 0xFFFE
    body = struct.pack(f"{order}HHIIHH", outer_tag, channels, rate, rate * frame, frame, bits)
    if valid_bits is not None:
        body += struct.pack(f"{order}HHIIHH", 22, valid_bits, mask, tag, 0, 0x10)
        body += bytes.fromhex("800000aa00389b71")
    return chunk(b"fmt ", body, order)


def riff(*chunks, order="<", magic=None, size=None):
    body = b"WAVE" + b"".join(chunks)
    magic = magic or (b"RIFF" if order == "<" else b"RIFX")
    return struct.pack(f"{order}4sI", magic, len(body) if size is None else size) + body


def wav_samples(values, tag, bits, order="<"):
    if tag == FLOAT:
        return np.asarray(values, f"{order}f{bits // 8}").tobytes()
    ending = "little" if order == "<" else "big"
    return b"".join(int(value).to_bytes(bits // 8, ending, signed=bits > 8) for value in np.ravel(values))


def pcm16(values):
    return chunk(b"data", np.asarray(values, "<i2").tobytes())


def info_list(title):
    return chunk(b"LIST", b"INFO" + chunk(b"INAM", title))


def component_dtype(datatype):
    kind, _, order = datatype[1:].partition("_")
    return np.dtype(f"{'>' if order == 'be' else '<'}{kind[0]}{int(kind[1:]) // 8}")


def write_pair(base, data, datatype="ri8", captures=({"sample_start": 0},), annotations=(), **fields):
    """Returns the metadata's path. Keys with no namespace get `core:`."""

    def in_core(entries):
        return {key if ":" in key else f"core:{key}": value for key, value in entries.items()}

    document = {
        "global": in_core({"datatype": datatype, "version": "1.2.0", "sample_rate": 48000} | fields),
        "captures": [in_core(capture) for capture in captures],
        "annotations": [in_core(annotation) for annotation in annotations],
    }
    base.with_name(fields.get("dataset", f"{base.name}.sigmf-data")).write_bytes(bytes(data))
    meta = base.with_name(f"{base.name}.sigmf-meta")
    meta.write_text(json.dumps(document))
    return meta


def all_frames(recording):
    samples = recording.samples
    return np.concatenate([np.empty((0, samples.columns), np.uint8), *samples.pieces(most=997)])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def noise(datatype, shape):
    """Stored components over the whole range of their type."""
    dtype, rng = component_dtype(datatype), np.random.default_rng(0)
    if dtype.kind == "f":
        return rng.uniform(-1, 1, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, shape, endpoint=True).astype(dtype)


def meaning(stored, datatype):
    """What (frames, columns) components stand for, as (channels, frames) in double precision."""
    scale = 1 if stored.dtype.kind == "f" else 2.0 ** (8 * stored.itemsize - 1)
    values = stored.astype(np.float64) / scale - (stored.dtype.kind == "u")
    return (values[:, ::2] + 1j * values[:, 1::2] if datatype[0] == "c" else values).T


def auxi(centre):
    return chunk(
        b"auxi", struct.pack("<8H8HII", *[2024, 5, 1, 6, 12, 0, 0, 0] * 2, centre, 2_000_000) + bytes(124)
    )


def sdriq(data, rate=250_000, centre=5_800_000_000, time=1_700_000_000_500, bits=16):
    fields = struct.pack("<IQQII", rate, centre, time, bits, 0)
    return fields + struct.pack("<I", zlib.crc32(fields)) + bytes(data)


def pair_members(name, data, **fields):
    document = {"global": {"core:datatype": "ri8", "core:sample_rate": 8} | fields}
    return {f"{name}.sigmf-data": bytes(data), f"{name}.sigmf-meta": json.dumps(document).encode()}


def write_archive(path, members):
    """A zip or a tar, compressed as the name says."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, body in members.items():
                archive.writestr(name, body)
        return path
    with tarfile.open(path, {".gz": "w:gz", ".xz": "w:xz"}.get(suffix, "w")) as archive:
        for name, body in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(body)
            archive.addfile(entry, io.BytesIO(body))
    return path
