import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support/chromium.js";

export default defineConfig({
  globalSetup: "./support/build.js",
  outputDir: "../target/browser-tests",
  forbidOnly: true,
  workers: 1,
  // A test that passes only at its second try is listed as flaky, and should be mended.
  retries: 1,
  reporter: "list",
  // No test measures time, so the limits are wide enough for a machine that is busy with other work.
  timeout: 240_000,
  expect: { timeout: 30_000 },
  use: { launchOptions: launchOptions(), viewport: { width: 1024, height: 768 }, actionTimeout: 30_000 },
});
