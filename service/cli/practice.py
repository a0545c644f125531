"""The practice rooms, whose link `vingtun up` prints."""

from service.auth.api_keys import repeatable_public_key
from service.auth.apps import App
from service.rooms.directory import RoomWish
from service.wiring import Service

APP = "vingtun-practice"
_GUEST_CHIPS = 1000
# A seat is kept long enough to send a friend the link, and for them to come.
_PATIENCE = {"decision_seconds": 45, "unseat_after_seconds": 600}
# It is named, since a stored room gains no default by being put again unchanged.
_SIGNED = {"signed_moves": True}
# No bot can sit at the casino's tables, whose chips come from wallets.
_HOST_MAY_SET = ("min_stake", "max_stake", "decision_seconds", "max_rounds")
_ROOMS = {
    "casino": RoomWish(
        game="permanent_bank",
        options={**_PATIENCE, **_SIGNED, "wallet": True, "round_down": True},
        buy_in={"default": 250},
        bots=0,
        private=False,
        host_may_set=_HOST_MAY_SET,
    ),
    "private": RoomWish(
        game="rotating_bank",
        # With stakes up to 100 the bank loses, and winning it would be a penalty.
        options={**_PATIENCE, **_SIGNED, "min_stake": 10, "max_stake": 30},
        buy_in={"default": 500},
        bots=2,
        private=False,
        host_may_set=(*_HOST_MAY_SET, "bots", "bonus", "bank_sale"),
    ),
}


def open_rooms(service: Service) -> str:
    """Set up a room for each game, and give their public key, which is the same at each start."""
    secret = service.settings.require_secrets()[0]
    key = repeatable_public_key(service.apps, APP, secret, _GUEST_CHIPS)
    for name, wish in _ROOMS.items():
        service.directory.put(App(APP, sandbox=False), name, wish)
    return key
