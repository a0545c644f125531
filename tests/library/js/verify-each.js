// Gives each case of standard input, a `text` and options, to the function that is named, and prints
// the results.

import { json } from "node:stream/consumers";
import { replayProof, verifyLog, verifyProof } from "../../../clients/js/vingtun.js";

const named = { replayProof, verifyLog, verifyProof }[process.argv[2]];
const reports = [];
for (const { text, ...given } of await json(process.stdin)) reports.push(await named(text, given));
console.log(JSON.stringify(reports));
