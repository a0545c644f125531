"""Two people play one casino round, with a Python client generated from openapi.yaml.

    openapi-python-client generate --path ../../openapi.yaml --meta none --output-path vingtun_api
    python play.py http://127.0.0.1:8000 "$KEY"

A generated client believes what the house shows it. For one that checks, see clients/python.
"""

import secrets
import sys
import uuid

from vingtun_api import AuthenticatedClient
from vingtun_api import models as m
from vingtun_api.api.play import send_action, take_seat
from vingtun_api.api.tables import create_table, get_table


def choose(prompt: m.PromptView):
    """A frontend would show `prompt.actions` and let its user pick."""
    offers = {offer.type_: offer for offer in prompt.actions}
    if "stake" in offers:
        return m.StakeAction(m.StakeActionType.STAKE, prompt.id, offers["stake"].min_)
    if "cut" in offers:
        return m.CutAction(m.CutActionType.CUT, prompt.id, entropy=secrets.token_hex(16))
    if "stand" in offers:
        return m.StandAction(m.StandActionType.STAND, prompt.id)
    return m.PassAction(m.PassActionType.PASS, prompt.id)


def checked(reply):
    if isinstance(reply, m.Problem):
        sys.exit(f"{reply.code}: {reply.detail}")
    return reply


def send(client: AuthenticatedClient, table_id: str, action) -> None:
    once = str(uuid.uuid4())
    done = checked(send_action.sync(table_id, client=client, body=action, idempotency_key=once))
    for event in done.events:
        if isinstance(event, m.HandSettledEvent):
            print(f"seat {event.data.seat}: {event.data.outcome}, {event.data.paid:+}")


def main(url: str, key: str) -> None:
    # Your server does this part, and gives each person only their token.
    operator = AuthenticatedClient(url, key)
    wanted = m.NewTable(m.NewTableGame.PERMANENT_BANK, m.NewTableOptions(max_rounds=1))
    table = checked(create_table.sync(client=operator, body=wanted)).table
    players = []
    for name in ("north", "east"):
        taken = checked(take_seat.sync(table.id, client=operator, body=m.NewSeat(player_id=name)))
        players.append(AuthenticatedClient(url, taken.token))

    send(players[0], table.id, m.StartAction(m.StartActionType.START))
    while table.status != "closed":
        for player in players:
            table = checked(get_table.sync(table.id, client=player))
            if table.you and table.you.prompt:
                send(player, table.id, choose(table.you.prompt))


if __name__ == "__main__":
    main(*sys.argv[1:])
