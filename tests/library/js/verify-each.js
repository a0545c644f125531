// Prints the report on each case of standard input: a `text`, and the options to verify it with.

import { json } from "node:stream/consumers";
import { verifyLog } from "../../../clients/js/vingtun.js";

const reports = [];
for (const { text, ...given } of await json(process.stdin))
  reports.push(await verifyLog(text, given));
console.log(JSON.stringify(reports));
