"""A player's key, and signing a move as docs/log-format.md says to, without the service's code."""

import base64
import hashlib

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


class Pen:
    """The key pair that a name stands for."""

    def __init__(self, name):
        self.seed = hashlib.sha256(name.encode()).digest()
        self._private = Ed25519PrivateKey.from_private_bytes(self.seed)
        self.key = base64.b64encode(self._private.public_key().public_bytes_raw()).decode()

    def signed(self, table_id, prompt_hash, action):
        logged = {"position": None, "entropy": ""} | action if action["type"] == "cut" else action
        text = f"vingtun move 1\n{table_id}\n{prompt_hash}\n{rfc8785.dumps(logged).decode()}\n"
        return action | {"signature": base64.b64encode(self._private.sign(text.encode())).decode()}

    def answer(self, felt, seat, kind, /, **arguments):
        """Answer a seat's open prompt at a `Felt`."""
        prompt_id = felt.table.prompts[seat].id
        action = {"type": kind, "prompt_id": prompt_id, **arguments}
        action = self.signed(felt.table.id, felt.lines[prompt_id - 1].hash, action)
        return felt.act(seat, action.pop("type"), **action)


ANN, ANNS_PHONE, FORGER = map(Pen, ("ann", "ann's phone", "forger"))
PENS = {pen.key: pen for pen in (ANN, ANNS_PHONE, FORGER)}
