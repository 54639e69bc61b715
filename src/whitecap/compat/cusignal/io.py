"""Raw and SigMF files."""

from ._binary import pack_bin, read_bin, unpack_bin, write_bin
from ._sigmf import read_sigmf, write_sigmf

__all__ = ["pack_bin", "read_bin", "read_sigmf", "unpack_bin", "write_bin", "write_sigmf"]
