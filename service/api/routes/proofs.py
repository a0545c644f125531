"""The proof of one round."""

from msgspec import Struct

from service.api.calls import Call
from service.api.endpoints import Routes
from service.auth.credentials import PlayerToken

routes = Routes("proofs", "Show one round to a stranger.")


class RoundProof(Struct):
    """A round's proof, for `vingtun verify`, the libraries, or the link `/#proof=TEXT`."""

    proof: str


@routes.add(
    "GET",
    "/v1/tables/{table_id}/rounds/{round}/proof",
    reply=RoundProof,
    admits=(PlayerToken,),
    refusals=("seed_sealed", "limit_reached", "projection_behind"),
)
def get_proof(call: Call, table_id: str, round: str) -> RoundProof:
    """Get the proof of one round

    A few signed runs of the log, with which anyone can check the round offline. Until the round has
    ended and its seed is revealed, this is `seed_sealed`, whose `detail` says when to come back.
    """
    loaded = call.service.reader.viewer(call.who, table_id).loaded
    return RoundProof(call.service.proofs.text(loaded, int(round)))
