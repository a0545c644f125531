import pytest

from service.books import books, rebuilding
from service.jobs import audits


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    """For tests that run the projector themselves, so that no wait can help."""
    monkeypatch.setattr(books, "LEDGER_WAIT_SECONDS", 0)
    monkeypatch.setattr(books, "_LOBBY_WAIT_SECONDS", 0)
    monkeypatch.setattr(rebuilding, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(audits, "PATIENCE_SECONDS", 0)


@pytest.fixture
def before_midnight(wind):
    """Stops the clock a second before the end of a UTC day."""
    wind((86_400_000 - wind(0) % 86_400_000) / 1000 - 1)
