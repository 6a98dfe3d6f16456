// `npm run types`: starts the server, and writes static/lib/types.js from its OpenAPI document.

import { writeFileSync } from "node:fs";
import build from "./support/build.js";
import { Server } from "./support/server.js";
import { TYPES_FILE, typesOf } from "./support/types.js";

build();
const server = await Server.start();
try {
  writeFileSync(TYPES_FILE, typesOf(await server.api.get("/openapi.json")));
} finally {
  await server.stop();
}
