// The main paths in Firefox and WebKitGTK. No file here is named `*.spec.js`, so `npm test` leaves them alone.

import { defineConfig } from "@playwright/test";
import { PATIENCE_MS } from "./driver.js";

export default defineConfig({
  globalSetup: "../support/build.js",
  testMatch: "*.paths.js",
  outputDir: "../../target/other-browsers",
  forbidOnly: true,
  workers: 1,
  reporter: "list",
  timeout: 240_000,
  expect: { timeout: PATIENCE_MS },
  projects: [{ name: "firefox" }, { name: "webkit" }],
});
