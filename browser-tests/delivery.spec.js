// What a first and a second visit fetch.

import { expect, test } from "./support/fixtures.js";

const loadedFiles = () =>
  [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
    .filter(({ name }) => !name.includes("/api/"))
    .map(({ name, encodedBodySize }) => ({ name, encodedBodySize }));

test("the game page is under 60 KB compressed, all from its own server, with no chain of imports", async ({
  ada,
  server,
}) => {
  await ada.open();
  const files = await ada.page.evaluate(loadedFiles);
  expect(files.filter(({ name, encodedBodySize }) => !name.startsWith(server.url) || !encodedBodySize)).toEqual([]);
  expect(files.reduce((bytes, file) => bytes + file.encodedBodySize, 0)).toBeLessThan(60_000);
  const scripts = files.map(({ name }) => name).filter((name) => name.endsWith(".js"));
  const announced = await ada.page.evaluate(() =>
    [...document.querySelectorAll("script, [rel=modulepreload]")].map((tag) => tag.src ?? tag.href),
  );
  expect(scripts.sort()).toEqual(announced.sort());
});

test("no cache can hide a new version: every file has an ETag and must be asked for again", async ({ ada, server }) => {
  await ada.open();
  for (const { name } of await ada.page.evaluate(loadedFiles)) {
    const url = name.replace(server.url, server.directUrl);
    const { headers } = await fetch(url, { method: "HEAD" });
    expect(headers.get("cache-control"), name).toBe("no-cache");
    const status = async (tag) => (await fetch(url, { headers: { "If-None-Match": tag } })).status;
    expect([await status(headers.get("etag")), await status('"older"')], name).toEqual([304, 200]);
  }
});
