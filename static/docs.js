// Shows the OpenAPI document with Swagger UI, which the program carries.

import { API } from "./lib/api.js";
import { GameRecord } from "./lib/record.js";
import { drawTile, firstBoard, legalMoves, seededWords } from "./lib/rules.js";
import { randomSeed } from "./lib/seed.js";
import { site } from "./lib/site.js";

/** @type {(options: object) => void} */
const showDocs = Reflect.get(window, "SwaggerUIBundle");

/** A short game that nobody has uploaded. */
function freshReplay() {
  const seed = randomSeed();
  const words = seededWords(seed);
  const record = new GameRecord(firstBoard(words));
  while (record.end.score < 20) record.add(legalMoves(record.end.board)[0], (board) => drawTile(board, words));
  return { version: 1, seed, moves: record.steps.map(({ direction }) => direction[0].toUpperCase()).join("") };
}

const spec = await (await fetch(`${API}/openapi.json`)).json();
/** @type {(method: string, path: string, example: object) => void} */
const setExample = (method, path, example) => {
  spec.paths[`/${API}${path}`][method].requestBody.content["application/json"].example = example;
};
// A name or a seed can be used only once, so each reader gets their own.
setExample("patch", "/players/me", { name: `Corner Bot ${Number.parseInt(randomSeed().slice(0, 6), 16)}` });
setExample("post", "/replays", freshReplay());
spec.servers = [{ url: site.address }];

// With no validator, nothing is sent to another site.
showDocs({ spec, dom_id: "#docs", validatorUrl: null, tryItOutEnabled: true });
