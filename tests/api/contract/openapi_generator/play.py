"""Use the client of OpenAPI Generator's `python`, and print what it read."""

import json
import sys

import openapi_client as v

URL, KEY = sys.argv[1:]
ANSWERS = {"cut": v.CutAction, "stand": v.StandAction, "pass": v.PassAction}


def client(token):
    return v.ApiClient(v.Configuration(URL, access_token=token))


def choose(prompt):
    offers = {offer.type: offer for offer in prompt.actions}
    if "stake" in offers:
        return v.StakeAction(type="stake", prompt_id=prompt.id, amount=offers["stake"].min)
    kind = next(kind for kind in ANSWERS if kind in offers)
    return ANSWERS[kind](type=kind, prompt_id=prompt.id)


operator = client(KEY)
tables, webhooks = v.TablesApi(operator), v.WebhooksApi(operator)
options = v.NewTableOptions(decks=2, max_rounds=1)
table = tables.create_table(v.NewTable(game="permanent_bank", options=options)).table
private = tables.create_table(v.NewTable(game="rotating_bank", options={"bonus": "never"})).table
room = v.RoomsApi(operator).put_room(
    "python", v.NewRoom(game="permanent_bank", options={"decks": 2})
)

seat = v.PlayApi(client(v.PlayApi(operator).take_seat(table.id, v.NewSeat()).token))
view = seat.send_action(table.id, v.Action(v.StartAction(type="start"))).table
while view.status != "closed":
    view = seat.send_action(table.id, v.Action(choose(view.you.prompt))).table
events = v.EventsApi(operator).list_events(table.id).events
# The client asks for NDJSON unless told otherwise, and then refuses it.
log = v.EventsApi(operator).get_log(table.id, _headers={"Accept": "text/plain"})

webhook = webhooks.create_webhook(v.NewWebhook(url=URL))
listed = [each.id for each in webhooks.list_webhooks().webhooks]
webhooks.delete_webhook(webhook.id)

read = {
    "casino": {"id": table.id, "options": view.options.to_dict()},
    "private": {"id": private.id, "options": private.options.to_dict()},
    "room": {"name": room.name, "options": room.options.to_dict()},
    "events": [event.actual_instance.type for event in events],
    "log": log,
    "webhooks": {"made": webhook.id, "listed": listed},
}
print(json.dumps(read))
