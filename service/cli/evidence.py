"""The argument of `verify` and `replay`: a log, or the proof of one round."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

import click

from service.log.proofs import MAX_TEXT, as_text, resembles_a_proof

# An open file, or a link that was given in its place.
Source = BinaryIO | str

# Every line of a log has this member, and no proof's text has.
_OF_A_LOG = b'"v"'


class FileOrLink(click.File):
    """An open file or, where there is no such file, the text of a proof or its link."""

    def __init__(self) -> None:
        super().__init__("rb")

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_link = isinstance(value, str) and resembles_a_proof(value) and not os.path.lexists(value)
        return value if is_link else super().convert(value, param, ctx)


def proof_or_log(lines: Iterator[bytes]) -> str | Iterator[bytes]:
    """A file's text if it is meant as a proof, and otherwise all its lines."""
    opening, size = [], 0
    for line in lines:
        opening.append(line)
        size += len(line)
        if _OF_A_LOG in line:
            return chain(opening, lines)
        if size > MAX_TEXT:
            break
    text = as_text(b"".join(opening))
    return text if resembles_a_proof(text) else chain(opening, lines)
