// Use the client of OpenAPI Generator's `typescript-fetch`, and print what it read.

import * as v from "./typescript-fetch";

declare const process: { argv: string[] };
const [url, key] = process.argv.slice(2);

const client = (accessToken: string) => new v.Configuration({ basePath: url, accessToken });

function choose({ id: promptId, actions }: v.PromptView): v.Action {
  const stake = actions.find((offer) => offer.type === "stake");
  if (stake) return { type: "stake", promptId, amount: stake.min! };
  const answers = ["cut", "stand", "pass"] as const;
  return { type: answers.find((type) => actions.some((offer) => offer.type === type))!, promptId };
}

async function main() {
  const operator = client(key);
  const tables = new v.TablesApi(operator);
  const create = async (newTable: v.NewTable) => (await tables.createTable({ newTable })).table;
  const table = await create({ game: "permanent_bank", options: { decks: 2, maxRounds: 1 } });
  const other = await create({ game: "rotating_bank", options: { bonus: "never" } });
  const room = await new v.RoomsApi(operator).putRoom({
    name: "typescript",
    newRoom: { game: "permanent_bank", options: { decks: 2 } },
  });

  const tableId = table.id;
  const { token } = await new v.PlayApi(operator).takeSeat({ tableId, newSeat: {} });
  const seat = new v.PlayApi(client(token!));
  const act = async (action: v.Action) => (await seat.sendAction({ tableId, action })).table;
  let view = await act({ type: "start" });
  while (view.status !== "closed") view = await act(choose(view.you!.prompt!));
  const { events } = await new v.EventsApi(operator).listEvents({ tableId });
  const log = await new v.EventsApi(operator).getLog({ tableId });

  const webhooks = new v.WebhooksApi(operator);
  const webhook = await webhooks.createWebhook({ newWebhook: { url } });
  const listed = (await webhooks.listWebhooks()).webhooks.map((each) => each.id);
  await webhooks.deleteWebhook({ webhookId: webhook.id });

  return {
    casino: { id: tableId, options: v.TableOptionsToJSON(view.options) },
    private: { id: other.id, options: v.TableOptionsToJSON(other.options) },
    room: { name: room.name, options: v.TableOptionsToJSON(room.options) },
    events: events.map((event) => event.type),
    log,
    webhooks: { made: webhook.id, listed },
  };
}

main().then((read) => console.log(JSON.stringify(read)));
