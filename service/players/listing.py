"""The app's list of players, which the scripts that write a player keep up to date.

A player's *row* is their id and then the words of their name. `players` has every row, scored by
when the player last played, or below zero by when they were first seen. `player_words` has the row
again after each of its words, for searches.
"""

import re
import unicodedata
from importlib.resources import files

from service.players.wallet_state import Owner
from service.store import keys

# Fields of a player's hash. A seat's name stands in for that of a player who has none.
NAME, SEAT_NAME, WORDS = "name", "seat_name", "words"
# Why a wallet is not on the leaderboard: "guest" until they have played, or "erased".
UNRANKED = "unranked"
# The score of a player who has not played is this plus a time.
NEVER_PLAYED = -(10**13)

_MOST_WORDS, _LONGEST_WORD = 32, 64
# Unicode does not take these apart into a letter and its accent.
_PLAIN = str.maketrans("øłđðħıŧ", "olddhit") | str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"})
_UNSEEN = ("Mn", "Mc", "Me", "Cf", "Cc")


def words_of(name: str) -> list[str]:
    """A name's words without case or accents. A symbol is a word, and so is lone punctuation.

    >>> words_of("Zoë  O'Brien-Łaska")
    ['zoe', 'o', 'brien', 'laska']
    """
    apart = unicodedata.normalize("NFKD", name).casefold().translate(_PLAIN)
    plain = "".join(it for it in apart if it.isspace() or unicodedata.category(it) not in _UNSEEN)
    parts = re.findall(r"[^\W_]+|\S", plain)
    words = [it for it in parts if not unicodedata.category(it[0]).startswith("P")] or parts
    return list(dict.fromkeys(word[:_LONGEST_WORD] for word in words))[:_MOST_WORDS]


def words_text(name: str | None) -> str:
    return " ".join(words_of(name or ""))


def listing_script(name: str) -> bytes:
    """A script of this package, with `list` and `unlist`.

    Its first keys must be `listing_keys`, and its first values the player's id and the time.
    """
    return b"".join(files(__package__).joinpath(it).read_bytes() for it in ("listing.lua", name))


def listing_keys(owner: Owner) -> tuple[str, str, str]:
    partition = keys.partition_for(*owner)
    lists = keys.players(partition, owner.app), keys.player_words(partition, owner.app)
    return keys.player(*owner), *lists
