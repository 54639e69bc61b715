"""Damaged recordings. Each function writes one into a folder and returns its path."""

import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
import zlib

from tests.io import files
from tests.io.fuzz.mutations import EDGES, damaged, json_text, number, sometimes_damaged

DATA = bytes(range(1, 97))
_PLAIN_METADATA = json.dumps({"global": {"core:datatype": "ru8", "core:sample_rate": 8000}}).encode()
_TAR_NUMBERS = [*EDGES, -1, -512, -1024, -1536, 2**40, 2**80]


def _metadata(rng):
    fields = {"datatype": rng.choice(files.SIGMF_DATATYPES), "sample_rate": 48000, "offset": 10}
    fields |= {"num_channels": rng.choice([1, 1, 2]), "trailing_bytes": 0, "description": "text"}
    fields |= {"extensions": [{"name": "x", "optional": True}]}
    capture = {"frequency": 1e8, "datetime": "2024-05-06T12:00:00Z", "header_bytes": 0, "global_index": 5}
    annotation = {"sample_start": 11, "sample_count": 2, "label": "a", "freq_lower_edge": 1e8}

    def in_core(entries):
        return {f"core:{key}": value for key, value in entries.items()}

    return {
        "global": in_core(fields),
        "captures": [in_core(capture | {"sample_start": start}) for start in (10, 12)],
        "annotations": [in_core(annotation), in_core({"sample_start": 12})],
    }


def _saved(path, content):
    path.write_bytes(content)
    return path


def pair(rng, folder):
    _saved(folder / "a.sigmf-data", sometimes_damaged(rng, DATA))
    return _saved(folder / "a.sigmf-meta", json_text(rng, _metadata(rng)))


def collection(rng, folder):
    files.write_pair(folder / "a", DATA)
    streams = rng.choices([{"name": "a", "hash": "0"}, ["a", ""], ["a", ""], ["b", ""]], k=rng.choice([1, 2]))
    return _saved(folder / "a.sigmf-collection", json_text(rng, {"collection": {"core:streams": streams}}))


def _tar_member(rng, name, body):
    entry = tarfile.TarInfo(name)
    entry.size = len(body)
    odd_number = str(rng.choice([*_TAR_NUMBERS, "x", "1e9", ""]))
    match rng.randrange(16):
        case 0:
            entry.size = rng.choice(_TAR_NUMBERS)
        case 1:
            entry.type = bytes([rng.choice(b"0125LKSxgX?")])
        case 2:
            entry.name = rng.choice(["../", "/", "a\n", "d/" * 2000, "\udcff"]) + name
        case 3:
            key = rng.choice(
                ["size", "path", "mtime", "hdrcharset", "GNU.sparse.size", "GNU.sparse.realsize"]
            )
            entry.pax_headers = {key: odd_number}
        case 4:
            spans = rng.choice([f"0,{len(body)}", f"{odd_number},{len(body)}", f"0,{odd_number}"])
            entry.pax_headers = {"GNU.sparse.map": spans, "GNU.sparse.size": str(number(rng, len(body)))}
        case 5:
            entry.pax_headers = {"GNU.sparse.major": "1", "GNU.sparse.minor": "0"}
            body = f"1\n0\n{odd_number}\n".encode().ljust(512, b"\0") + body
    header = bytearray(entry.tobuf(tarfile.PAX_FORMAT if entry.pax_headers else tarfile.GNU_FORMAT))
    if rng.random() < 0.15:  # with the right checksum, or nothing would look at the damage
        header[:512] = damaged(rng, header[:512])[:512].ljust(512, b"\0")
        header[148:156] = b"%06o\0 " % (sum(header[:148] + header[156:512]) + 8 * ord(" "))
    return header + body + bytes(-len(body) % 512)


def _packed(rng, content):
    if rng.random() < 0.5:
        return gzip.compress(content, mtime=0)
    packed = bytearray(lzma.compress(content, preset=0))
    if rng.random() < 0.2:  # the size of the dictionary, and the CRC of the header that holds it
        packed[16] = rng.choice([0, 30, 40, 41])
        packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
    return bytes(packed)


def tar(rng, folder):
    text = json_text(rng, _metadata(rng)) if rng.random() < 0.2 else _PLAIN_METADATA
    members = rng.sample([("a/a.sigmf-meta", text), ("a/a.sigmf-data", DATA), ("a/notes", b"text")], 3)
    content = sometimes_damaged(rng, b"".join(_tar_member(rng, *each) for each in members) + bytes(1024))
    return _saved(folder / "a.sigmf", _packed(rng, content) if rng.random() < 0.4 else content)


def sealed_archive(rng, folder):
    """A checksum covers its samples, so if it can be read at all, they must be `DATA`."""
    members, buffer = {"a.sigmf-meta": _PLAIN_METADATA, "a.sigmf-data": DATA}, io.BytesIO()
    if rng.random() < 0.3:
        content = files.write_archive(folder / "a.sigmf", members).read_bytes()
        return _saved(folder / "a.sigmf", damaged(rng, _packed(rng, content)))
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, body in members.items():
            entry = zipfile.ZipInfo(name)
            archive.writestr(entry, body, rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]))
            for field in ("file_size", "compress_size", "header_offset"):  # as the directory will give them
                setattr(entry, field, number(rng, getattr(entry, field)))
    content = buffer.getvalue()
    return _saved(folder / "a.sigmf.zip", damaged(rng, content) if rng.random() < 0.6 else content)


def wav(rng, folder):
    order, magic = rng.choice([("<", b"RIFF"), ("<", b"RIFF"), (">", b"RIFX"), ("<", b"RF64")])

    def words(layout, *values):
        widths = (8 * struct.calcsize(f"<{code}") for code in layout)
        return struct.pack(order + layout, *(number(rng, *each) for each in zip(values, widths, strict=True)))

    def chunk(name, body, size=None):
        size = len(body) if size is None else size
        return files.chunk(name, body, order, number(rng, size, 32) if rng.random() < 0.3 else size)

    tag, bits = rng.choice([(1, 8), (1, 16), (1, 24), (1, 32), (3, 32), (3, 64)])
    layout = files.fmt(tag, rng.choice([1, 2, 2]), 48000, bits, order, rng.choice([None, None, bits, 5]))[8:]
    if rng.random() < 0.3:
        layout = words("HHIIHH", *struct.unpack_from(f"{order}HHIIHH", layout)) + layout[16:]
    centre = rng.choice(["7100000", "-1", "0.0000001", "9" * 13, "9" * 400, "1e9", "NaN", ""])
    extras = [
        chunk(b"auxi", bytes(32) + words("I", 7_100_000) + bytes(128)),
        chunk(b"auxi", f'<a RadioCenterFreq="{centre}"/>'.encode(rng.choice(["utf-8", "utf-16"]))),
        chunk(b"cue ", words("I" * 7, 1, 1, 2, 0, 0, 0, 2)),
        chunk(b"smpl", bytes(28) + words("I" * 8, 1, 0, 0, 0, 1, 3, 0, 0)),
        chunk(b"LIST", b"adtl" + chunk(b"ltxt", words("III", 1, 2, 0))),
        chunk(b"bext", bytes(338) + words("II", 5, 0)),
        chunk(rng.choice([b"data", b"fmt ", b"ds64", b"odd ", b"    "]), b"abc"),
    ]
    chunks = [chunk(b"fmt ", sometimes_damaged(rng, layout))]
    chunks.append(chunk(b"data", DATA, 2**32 - 1 if magic == b"RF64" else None))
    for extra in rng.sample(extras, rng.randrange(4)):
        chunks.insert(rng.randrange(len(chunks) + 1), extra)
    if magic == b"RF64":
        chunks.insert(0, chunk(b"ds64", words("QQQI", 0, len(DATA), 0, 0)))
    name = rng.choice(["a.wav", "a.wav", "a_IQ.wav", f"SDRSharp_{_digits(rng)}Hz_IQ.wav"])
    return _saved(folder / name, sometimes_damaged(rng, files.riff(*chunks, order=order, magic=magic)))


def sdriq(rng, folder):
    rate, centre, time = (rng.choice([usual, *EDGES]) for usual in (48000, 10**8, 1_700_000_000_000))
    content = files.sdriq(
        DATA, rate % 2**32, centre % 2**64, time % 2**64, number(rng, rng.choice([16, 24]), 32)
    )
    return _saved(folder / "a.sdriq", sometimes_damaged(rng, content))


def _digits(rng):
    odd = ["", "0", "0.0", "1,5", "-1", "1e9", "٣", "²", "9" * 20, "9" * 90, f"0.{'0' * 80}1", "1\n"]
    return rng.choice(odd if rng.random() < 0.4 else ["250", "433.92", "2400000"])


def raw(rng, folder):
    stamp = rng.choice(["20240506_120000", "00000000_000000", "00010101_000000", "99991231_235961"])
    centre, rate = _digits(rng), _digits(rng)
    names = [
        f"gqrx_{stamp}_{centre}_{rate}_fc.raw",
        f"g001_{centre}M_{rate}k.cu8",
        f"a_{stamp}Z_{centre}GHz_{rate}sps.cs16",
        f"a-{centre.replace('.', '_')}MHz-{rate.replace('.', '_')}kSps.complex16s",
        f"{centre}.{rng.choice(['bin', 'zip', 'sigmf', 'sigmf-data', 'wav', 'cf64'])}",
    ]
    return _saved(folder / rng.choice(names), sometimes_damaged(rng, DATA))
