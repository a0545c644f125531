"""Play one round with a Python client generated from openapi.yaml.

openapi-python-client generate --path ../../openapi.yaml --meta none --output-path vingtun_client
python play.py http://127.0.0.1:8000 "$KEY"
"""

import secrets
import sys
import uuid

from vingtun_client import AuthenticatedClient
from vingtun_client import models as m
from vingtun_client.api.play import send_action, take_seat
from vingtun_client.api.tables import create_table, get_table


def choose(prompt: m.PromptView):
    """A frontend would show `prompt.actions` and let its user pick."""
    offers = {offer.type_: offer for offer in prompt.actions}
    if "cut" in offers:
        return m.CutAction(m.CutActionType.CUT, prompt.id, entropy=secrets.token_hex(16))
    if "deal" in offers:
        return m.DealAction(m.DealActionType.DEAL, prompt.id)
    if "stake" in offers:
        return m.StakeAction(m.StakeActionType.STAKE, prompt.id, offers["stake"].min_)
    if "stand" in offers:
        return m.StandAction(m.StandActionType.STAND, prompt.id)
    return m.PassAction(m.PassActionType.PASS, prompt.id)


def checked(reply):
    if isinstance(reply, m.Problem):
        sys.exit(f"{reply.code}: {reply.detail}")
    return reply


def main(url: str, key: str) -> None:
    operator = AuthenticatedClient(url, key)
    wanted = m.NewTable(m.NewTableGame.ROTATING_BANK, m.RotatingBankOptions(min_stake=5))
    table = checked(create_table.sync(client=operator, body=wanted)).table
    seats = {}
    for name in ("North", "East"):
        taken = checked(take_seat.sync(table.id, client=operator, body=m.NewSeat(name=name)))
        seats[taken.seat] = AuthenticatedClient(url, taken.token)

    client, action = operator, m.StartAction(m.StartActionType.START)
    while True:
        once = str(uuid.uuid4())
        result = checked(
            send_action.sync(table.id, client=client, body=action, idempotency_key=once)
        )
        for event in result.events:
            if isinstance(event, m.HandSettledEvent):
                print(f"seat {event.data.seat}: {event.data.outcome}, {event.data.paid:+}")
            if isinstance(event, m.RoundEndedEvent):
                print(f"round {event.data.round_} ended")
                return
        client = seats[result.table.waiting_on[0].seat]
        action = choose(checked(get_table.sync(table.id, client=client)).you.prompt)


if __name__ == "__main__":
    main(*sys.argv[1:])
