// The types that `tsc` checks the pages against are those of the server.

import { readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures.js";
import { TYPES_FILE, typesOf } from "./support/types.js";

test("lib/types.js is what the OpenAPI document gives", async ({ api }) => {
  expect(readFileSync(TYPES_FILE, "utf8"), "run `npm run types`").toBe(typesOf(await api.get("/openapi.json")));
});
