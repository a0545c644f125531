// Gives each case of standard input, a `text` and options, to the function that is named, and prints
// the results.

import { json } from "node:stream/consumers";
import * as library from "../../../clients/js/vingtun.js";

const reports = [];
for (const { text, ...given } of await json(process.stdin))
  reports.push(await library[process.argv[2]](text, given));
console.log(JSON.stringify(reports));
