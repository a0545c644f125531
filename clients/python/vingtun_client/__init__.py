"""A client for Vingtun that checks the house, pledges and signs by itself."""

from vingtun_client.client import Player, Vingtun
from vingtun_client.errors import Cheating, VingtunError
from vingtun_client.operator import Operator
from vingtun_client.proof.luck import add_luck
from vingtun_client.proof.round_verifier import verify_proof
from vingtun_client.proof.verifier import verify_log
from vingtun_client.seat import Seat
from vingtun_client.stores import FileStore, MemoryStore, Store

__all__ = [
    "Cheating",
    "FileStore",
    "MemoryStore",
    "Operator",
    "Player",
    "Seat",
    "Store",
    "Vingtun",
    "VingtunError",
    "add_luck",
    "verify_log",
    "verify_proof",
]
