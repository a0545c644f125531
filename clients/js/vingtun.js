// Vingtun's client library. README.md shows how to use it, and types.d.ts describes every part.

export { uuid as newIdempotencyKey } from "./src/bytes.js";
export { Vingtun } from "./src/client.js";
export { Cheating, VingtunError } from "./src/errors.js";
export { verifyLog } from "./src/proof/log.js";
export { replayProof } from "./src/proof/round/replay.js";
export { verifyProof } from "./src/proof/round/verify.js";
export { browserStore, memoryStore } from "./src/stores.js";
