"""Rows as CSV that a spreadsheet will neither run nor alter."""

import csv
import io
import re
from calendar import month_abbr, month_name
from collections.abc import Collection, Iterator
from itertools import chain, islice

from flask import Response
from msgspec import Struct, structs

# Words, and whole numbers short enough to keep their digits. A spreadsheet would take anything
# else for a formula (-A1), or rewrite it as a number or date (007, 1e5, 2027-01-05, MAR1).
_MONTH = f"({'|'.join((*month_name[1:], *month_abbr[1:], 'Sept'))})[-.]?[0-9]"
_LEFT_ALONE = re.compile(rf"(?!{_MONTH}|true$|false$)[a-z_].*|[1-9][0-9]{{0,14}}", re.IGNORECASE)


def csv_download(
    name: str, kind: type[Struct], rows: Iterator[Struct], from_users: Collection[str]
) -> Response:
    """A CSV file of rows. The cells of the fields `from_users` begin with a user's text.

    A field that is a struct has a column for each of its own, such as `bots_rounds`.
    """
    chunks = _chunks(kind, rows, from_users)
    # A failure in the header or the first rows is a 503. A later one can only cut the connection.
    first = list(islice(chunks, 2))
    attachment = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(chain(first, chunks), mimetype="text/csv", headers=attachment)


def _chunks(
    kind: type[Struct], rows: Iterator[Struct], from_users: Collection[str]
) -> Iterator[str]:
    lines: list[tuple[object, ...]] = [tuple(_headings(kind))]
    while lines:
        text = io.StringIO()
        csv.writer(text).writerows(lines)
        yield text.getvalue()
        lines = [_cells(row, from_users) for row in islice(rows, 500)]


def _headings(kind: type[Struct], prefix: str = "") -> Iterator[str]:
    for field in structs.fields(kind):
        if isinstance(field.type, type) and issubclass(field.type, Struct):
            yield from _headings(field.type, f"{prefix}{field.encode_name}_")
        else:
            yield prefix + field.encode_name


def _values(row: Struct) -> Iterator[object]:
    for value in structs.astuple(row):
        if isinstance(value, Struct):
            yield from _values(value)
        else:
            yield str(value).lower() if isinstance(value, bool) else value


def _cells(row: Struct, from_users: Collection[str]) -> tuple[object, ...]:
    texts = {name: getattr(row, name) for name in from_users}
    quoted = {name: f"'{it}" for name, it in texts.items() if it and not _LEFT_ALONE.fullmatch(it)}
    return tuple(_values(structs.replace(row, **quoted)))
