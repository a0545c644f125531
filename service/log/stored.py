"""How a stream holds a commit. It is written packed, and older logs have it as plain JSON.

Packed, it is the byte 2, `prev` and `hash` as 32 bytes each, and then the same JSON with those two
left empty, as raw DEFLATE with a preset dictionary.
"""

import zlib
from importlib.resources import files

import msgspec

from service.log.commits import Commit
from service.log.decoding import decoder

_PACKED = 2
# Part of the format: what is stored cannot be read with any other. The commonest text comes last.
_DICTIONARY = files(__package__).joinpath("stored.dict").read_bytes()
_WINDOW_BITS = 12
# Copying a compressor costs less than giving a new one the dictionary, and less if it is small.
_PRIMED = zlib.compressobj(6, wbits=-_WINDOW_BITS, memLevel=3, zdict=_DICTIONARY)

_as_json = msgspec.json.Encoder().encode
_from_json = decoder(Commit, "a commit")


def packed(commit: Commit) -> bytes:
    compressor, rest = _PRIMED.copy(), _as_json(msgspec.structs.replace(commit, prev="", hash=""))
    hashes = bytes.fromhex(commit.prev + commit.hash)
    return b"%c%s%s%s" % (_PACKED, hashes, compressor.compress(rest), compressor.flush())


def read_commit(stored: bytes) -> Commit:
    """A commit in either form. Raises `msgspec.DecodeError` if it is damaged."""
    if not stored or stored[0] != _PACKED:
        return _from_json(stored)
    try:
        rest = zlib.decompressobj(-_WINDOW_BITS, _DICTIONARY).decompress(stored[65:])
    except zlib.error as error:
        raise msgspec.DecodeError(str(error)) from None
    commit = _from_json(rest)
    commit.prev, commit.hash = stored[1:33].hex(), stored[33:65].hex()
    return commit
