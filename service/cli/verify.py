"""`vingtun verify`."""

import os
import sys
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

import click
import msgspec

from service.audit import verify as audit
from service.audit.findings import findings
from service.audit.proof.findings import proof_findings
from service.audit.proof.report import ProofReport
from service.audit.proof.verify import verify_proof
from service.audit.report import LogReport, Verdict
from service.cli.evidence import FileOrLink, Source, proof_or_log
from service.cli.parsing import Parsed
from service.log.commits import Head
from service.log.moves import parse_player_key
from service.log.ndjson import lines_of
from service.log.receipts import Receipt, SigningKey, parse_key, parse_receipt

EXIT_CODES: dict[Verdict, int] = {"sound": 0, "unsound": 1, "unreadable": 2, "incomplete": 3}
MARKED = 4

_NOT_NAMED = "is not named in this round. Leave the option out, to see its seats"
# About half a second's work.
_LONG_FILE_BYTES = 2**22


class _FolderOrFile(FileOrLink):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        is_folder = value != "-" and os.path.isdir(value)
        return Path(value) if is_folder else super().convert(value, param, ctx)


@click.command()
@click.argument("file", type=_FolderOrFile())
@click.option(
    "--receipt",
    "receipts",
    metavar="RECEIPT",
    multiple=True,
    type=Parsed(parse_receipt),
    help="A view's `receipt`, or SEQ:HASH, that FILE must agree with. May be repeated.",
)
@click.option(
    "--key",
    "keys",
    metavar="KEY",
    multiple=True,
    type=Parsed(parse_key),
    help="A signing key of the house, from a source that you trust. May be repeated.",
)
@click.option("--player", metavar="ID", help="Keep only the marks that could have touched them.")
@click.option(
    "--player-key",
    "player_keys",
    metavar="KEY",
    multiple=True,
    type=Parsed(parse_player_key),
    help="A key of that player's own. Rounds played under any other are marked. May be repeated.",
)
@click.option("--strict", is_flag=True, help="Exit with 4 if there is a mark and no fault.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def verify(
    file: Source | Path,
    receipts: list[Head | Receipt],
    keys: list[SigningKey],
    player: str | None,
    player_keys: list[str],
    strict: bool,
    as_json: bool,
) -> None:
    """Audit a table's log, the proof of one round, or a folder of logs, offline.

    FILE holds a log, a proof or a proof's link. It may also be the link itself, or - for standard
    input.

    Exits with 0 if it is sound, 1 if unsound, 2 if it is unreadable or not the house's word,
    and 3 if it is incomplete: no fault was found, but the table is not closed. A folder exits
    with 5 if it fails a statistical test.
    """
    if isinstance(file, Path):
        if receipts or player is not None or player_keys:
            raise click.UsageError("--receipt, --player and --player-key are for a single log.")
        # Imported only now, so that a single log does not wait for it.
        from service.cli.verify_folder import verify_folder

        sys.exit(verify_folder(file, keys, strict, as_json))
    if player_keys and player is None:
        raise click.UsageError("--player-key needs --player, to say whose key it is.")
    try:
        report = _judge(file, receipts, keys, player, player_keys)
    except OSError as error:
        raise click.BadParameter(f"It cannot be read: {error}", param_hint="'FILE'") from None
    if player is not None and report.player_id is None and report.fault is None:
        # A report of no marks would reassure someone who had only mistyped.
        absent = "never sat at this table" if isinstance(report, LogReport) else _NOT_NAMED
        raise click.BadParameter(f"{player[:64]!a} {absent}.", param_hint="'--player'")
    words = findings(report) if isinstance(report, LogReport) else proof_findings(report)
    click.echo(msgspec.json.encode(report).decode() if as_json else "\n".join(words))
    marked = report.fault is None and report.marks and report.marks.count
    sys.exit(MARKED if strict and marked else EXIT_CODES[report.verdict])


def _judge(
    file: Source,
    receipts: list[Head | Receipt],
    keys: list[SigningKey],
    player: str | None,
    player_keys: list[str],
) -> LogReport | ProofReport:
    if isinstance(file, str):
        return verify_proof(file, receipts, keys, player, player_keys)
    # A fault ends the reading early, and the bar must be gone before the report is printed.
    with closing(_with_progress(file)) as lines:
        if isinstance(found := proof_or_log(lines), str):
            return verify_proof(found, receipts, keys, player, player_keys)
        return audit.verify(found, receipts, keys, player, player_keys)


def _with_progress(file: BinaryIO) -> Generator[bytes, None, None]:
    size = os.fstat(file.fileno()).st_size if sys.stderr.isatty() else 0
    if size < _LONG_FILE_BYTES:
        yield from lines_of(file)
        return
    with click.progressbar(
        length=size, label="Verifying", file=sys.stderr, update_min_steps=size // 200
    ) as bar:
        for line in lines_of(file):
            bar.update(len(line))
            yield line
