"""Whether a process and a store belong together. It is checked at start, and then now and again."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from service import clock
from service.auth.signing import private_key
from service.auth.signing_keys import SigningKeys
from service.settings import SetupError
from service.store.connection import Client, StoreError
from service.store.durability import Durability
from service.store.version import StoreVersion

log = logging.getLogger(__name__)

RECHECK_MILLIS = 2000
_REFUSALS = {
    "unknown": (
        "This store does not know VINGTUN_SECRET_KEY, or any of VINGTUN_OLD_SECRET_KEYS. Give this "
        "process the secret that the others have. If that has leaked or is lost, run "
        "`vingtun replace-secret`."
    ),
    "replaced": (
        "This process has only an earlier secret of this store. Set VINGTUN_SECRET_KEY to the one "
        "that `vingtun reseal` or `vingtun replace-secret` was last run with."
    ),
    "withdrawn": (
        "VINGTUN_SECRET_KEY, or one of VINGTUN_OLD_SECRET_KEYS, was withdrawn after a leak. Give "
        "this process only the secret that replaced it."
    ),
}


class StoreCheck:
    """The check that a store has this release's version, and knows this process's secret.

    It raises `SetupError` if not, and has then written nothing.
    """

    def __init__(self, client: Client, secrets: Sequence[str]) -> None:
        """A process that uses no secret gives none."""
        self._version = StoreVersion(client)
        self._signing_keys = SigningKeys(client)
        self._own_keys = [private_key(secret).public.text for secret in secrets]
        self._passed_at: int | None = None

    def require(self) -> None:
        """Refuse a store that this process may not use. Most calls cost no round trip."""
        now = clock.now()
        if self._passed_at is None:
            self._check()
            self._passed_at = now
        elif abs(now - self._passed_at) >= RECHECK_MILLIS:
            self._passed_at = now
            try:
                # On a cluster, most tables can play on while the master with these keys is away.
                with suppress(StoreError):
                    self._check()
            except SetupError:
                self._passed_at = None
                raise

    def _check(self) -> None:
        # First, since a store that has no signing keys takes any that it is offered.
        self._version.require()
        if self._own_keys:
            outcome = self._signing_keys.introduce(self._own_keys, clock.now())
            if outcome != "known":
                raise SetupError(_REFUSALS[outcome])


def start_on_store(durability: Durability, check: StoreCheck) -> None:
    """What a web process or a worker does first. If it raises `SetupError`, nothing was written."""
    durability.require_at_start()
    check.require()
    for risk in durability.risks():
        log.warning("THE LEDGER IS AT RISK (%s): %s", risk.code, risk.detail)
