"""Listing the players of an earlier release, and ranking them as this one does.

Everyone is first gathered in a sorted set in each partition, so that memory here does not grow.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec

from service.books.reading import ReadModels
from service.log.commits import read_event
from service.migrations.logs import every_head
from service.migrations.progress import Progress
from service.migrations.scanning import delete_starting_with, keys_starting_with
from service.players.guests import GUEST_CHIPS
from service.players.leaderboard import Standing
from service.players.listing import NAME, NEVER_PLAYED, SEAT_NAME, UNRANKED, WORDS, words_text
from service.players.search import PlayerSearch
from service.players.wallet_state import Owner
from service.players.wallet_streams import STATE, WINNINGS, StoredWallet
from service.rules.events import SeatTaken
from service.store import keys
from service.store.connection import Client
from service.store.events.deadlines import Deadlines
from service.store.events.feeds import Feeds
from service.store.events.follow_ups import Played, member
from service.store.events.streams import APP, PAGE, Streams, name_field
from service.tables.sittings import who_played

_GATHERED, _SEAT_NAMES = "migrating_players", "migrating_seat_names"
_GUEST_ID = re.compile("plr_[0-9a-f]{16}")
_OF_PEOPLE = ("seat_taken", "hand_settled", "chips_moved")


def list_players(
    client: Client, streams: Streams, read_models: ReadModels, skipped: set[str], progress: Progress
) -> None:
    """Safe to repeat, even if the earlier release has run meanwhile."""
    kinds = (_GATHERED, _SEAT_NAMES, "players", "player_words", "leaderboard")
    delete_starting_with(
        client, *(keys.all_of(it, kind) for it in keys.PARTITIONS for kind in kinds)
    )
    _gather_stored(client)
    heads = (it for it in every_head(Feeds(client)) if it[0] not in skipped)
    while page := list(islice(heads, PAGE)):
        pipe = client.pipeline(transaction=False)
        for table_id, head in page:
            # Only a table that was skipped as unreadable can have no app.
            if app := streams.metadata(table_id, [APP])[0]:
                _gather_seated(pipe, streams, app, table_id, head.seq)
            progress.add(head.seq)
        pipe.execute()
    for partition in keys.PARTITIONS:
        _keep_last_seat_names(client, partition)
        while found := client.zpopmin(keys.all_of(partition, _GATHERED), PAGE):
            owners = {Owner(*name.decode().split(":", 1)): int(score) for name, score in found}
            _list(client, partition, owners)
    for played in _at_wallet_tables(client, streams, read_models):
        client.zadd(keys.follow_ups(keys.partition_of(played.table_id)), {member(played): 0})


def _gather(pipe: Client, owner: Owner, score: int) -> None:
    key = keys.all_of(keys.partition_for(*owner), _GATHERED)
    pipe.zadd(key, {f"{owner.app}:{owner.player_id}": score}, gt=True)


def _gather_stored(client: Client) -> None:
    """Those with a token, a name or a wallet. When they came is not known, so they are numbered."""
    prefixes = [keys.all_of(it, kind) for it in keys.PARTITIONS for kind in ("player", "wallet")]
    names = enumerate(keys_starting_with(client, *prefixes))
    while page := list(islice(names, PAGE)):
        pipe = client.pipeline(transaction=False)
        for number, name in page:
            _gather(pipe, Owner(*name.decode().split(":", 4)[3:]), NEVER_PLAYED + number)
        pipe.execute()


def _gather_seated(pipe: Client, streams: Streams, app: str, table_id: str, last_seq: int) -> None:
    scores: dict[str, int] = {}
    seated_at: dict[str, int] = {}
    for commit in streams.commits(table_id, 0, last_seq):
        for event in (read_event(it) for it in commit.bodies if it.type in _OF_PEOPLE):
            if isinstance(event, SeatTaken) and not event.bot:
                scores.setdefault(event.player_id, NEVER_PLAYED + commit.at)
                seated_at[event.player_id] = commit.at
            scores |= {it: commit.at for it in who_played(event) if it in scores}
    names = streams.metadata(table_id, list(map(name_field, scores))) if scores else []
    for (player_id, score), name in zip(scores.items(), names, strict=True):
        _gather(pipe, Owner(app, player_id), score)
        if name:
            key = keys.all_of(keys.partition_for(app, player_id), _SEAT_NAMES)
            pipe.zadd(key, {f"{app} {player_id} {name}": seated_at[player_id]}, gt=True)


def _keep_last_seat_names(client: Client, partition: int) -> None:
    """They come oldest first, so a player's last replaces the others."""
    while found := client.zpopmin(keys.all_of(partition, _SEAT_NAMES), PAGE):
        pipe = client.pipeline(transaction=False)
        for row, _ in found:
            app, player_id, name = row.decode().split(" ", 2)
            pipe.hset(keys.player(app, player_id), SEAT_NAME, name)
        pipe.execute()


def _list(client: Client, partition: int, scores: dict[Owner, int]) -> None:
    pipe = client.pipeline(transaction=False)
    for owner in scores:
        pipe.hmget(keys.player(*owner), NAME, SEAT_NAME, "token")
        pipe.hmget(keys.wallet(*owner), STATE, f"adjustment:{GUEST_CHIPS}")
    replies = pipe.execute()
    for (owner, score), profile, wallet in zip(
        scores.items(), replies[::2], replies[1::2], strict=True
    ):
        (name, seat_name, token), (state, guest_chips) = profile, wallet
        key, words = keys.player(*owner), words_text((name or seat_name or b"").decode())
        row = f"{owner.player_id} {words}"
        pipe.zadd(keys.players(partition, owner.app), {row: score})
        for word in words.split():
            pipe.zadd(keys.player_words(partition, owner.app), {f"{word} {row}": 0})
        pipe.hset(key, WORDS, words)
        pipe.hdel(key, UNRANKED, *[SEAT_NAME] * bool(name))
        pipe.hdel(keys.wallet(*owner), WINNINGS)
        # A key may give its guests no chips, and they then have only a token.
        guest = _GUEST_ID.fullmatch(owner.player_id) and (guest_chips or (token and not state))
        if guest and score < 0:
            pipe.hset(key, UNRANKED, "guest")
        elif state:
            # `vingtun rebuild` ranks a wallet whose state is damaged.
            with suppress(msgspec.DecodeError):
                standing = Standing(StoredWallet.parse([state, None, None]).chips, owner.player_id)
                pipe.zadd(keys.leaderboard(partition, owner.app), {str(standing): 0})
    pipe.execute()


def _at_wallet_tables(client: Client, streams: Streams, models: ReadModels) -> Iterator[Played]:
    """Follow-ups that will count the chips of each open seat that has played."""
    search = PlayerSearch(client)
    for table_id in Deadlines(client).open_tables():
        snapshot = models.snapshot(table_id)
        if snapshot and (table := snapshot.table).options.wallet:
            [app] = streams.apps_of([table_id])
            for seat in table.seats.values():
                listed = search.by_id(app, seat.player_id)
                if listed and listed.last_played_at:
                    chips = seat.taken_seq, table.seq, seat.balance
                    yield Played(app, table_id, listed.last_played_at, seat.player_id, chips)
