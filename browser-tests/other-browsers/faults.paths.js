// The other tests rely on each driver to notice a page's errors.

import { once } from "node:events";
import { createServer } from "node:http";
import { expect, launch, test } from "./fixtures.js";
import { eventually } from "./visitor.js";

const PAGES = {
  "/broken": `<script type="module">Promise.reject(new Error("rejected"));</script>
    <script type="module">throw new Error("thrown");</script>
    <script type="module">let ) ;</script>
    <script>addEventListener("unhandledrejection", () => setTimeout(() => (document.title = "done")));</script>`,
  "/strict": "<script>0</script>",
};

test("the driver reports errors, also of pages that it has left", async () => {
  const site = createServer(({ url }, response) => {
    if (url === "/strict") response.setHeader("Content-Security-Policy", "script-src 'self'");
    response.setHeader("Content-Type", "text/html; charset=utf-8").end(`<!doctype html><head>${PAGES[url] ?? ""}`);
  });
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${site.address().port}`;
  const driver = await launch();
  let faults;
  try {
    await driver.visit(`${origin}/broken`);
    await eventually(
      () => driver.evaluate(() => document.title),
      (title) => expect(title).toBe("done"),
    );
    await driver.visit(`${origin}/strict`);
    await driver.visit(`${origin}/sound`);
  } finally {
    faults = (await driver.close()).join("\n");
    site.close();
  }
  for (const fault of [/thrown/, /rejected/, /SyntaxError/, /Content.Security.Policy/]) expect(faults).toMatch(fault);
});
