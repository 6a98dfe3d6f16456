// The API's page, as a bot's author first uses it.

import { expect, test } from "./support/fixtures.js";

class Reader {
  constructor(page) {
    this.page = page;
  }

  /** Runs an operation with its example and the given parameters of its path, and returns the status and the reply. */
  async run(name, parameters = {}) {
    const block = this.page.locator(`.opblock[id$="-${name}"]`);
    await block.locator(".opblock-summary-control").click();
    for (const [key, value] of Object.entries(parameters))
      await block.getByPlaceholder(key, { exact: true }).fill(value);
    const answered = this.page.waitForResponse(/\/api\/v1\//);
    await block.getByRole("button", { name: "Execute" }).click();
    const response = await answered;
    await expect(block.locator(".live-responses-table tbody .response-col_status")).toHaveText(
      String(response.status()),
    );
    await block.locator(".opblock-summary-control").click();
    return [response.status(), await response.json()];
  }

  async succeed(name, parameters) {
    const [status, reply] = await this.run(name, parameters);
    expect(status, `${name}: ${reply.detail}`).toBeLessThan(300);
    return reply;
  }

  async authorize(token) {
    await this.page.locator(".auth-wrapper .authorize").click();
    await this.page.locator(".auth-container input").fill(token);
    await this.page.locator(".auth-container .authorize").click();
    await this.page.locator(".auth-container .btn-done").click();
  }
}

test("the examples work as they stand, for one reader after another, and no refusal is undocumented", async ({
  ada,
}) => {
  for (let readers = 0; readers < 2; readers++) {
    await ada.visit("/docs");
    const reader = new Reader(ada.page);
    expect((await reader.run("get_me"))[0]).toBe(401);
    await reader.authorize((await reader.succeed("create_player")).token);
    const { id, mode } = await reader.succeed("create_game");
    expect(mode).toBe("ranked");
    for (const name of ["play", "hint"]) await reader.succeed(name, { id });
    for (const name of ["rename_me", "upload_replay"]) await reader.succeed(name);
    if (readers > 0) break;
    for (const name of ["analyse", "review_file", "create_pairing", "create_contest"]) await reader.succeed(name);
    expect((await reader.run("undo", { id }))[0]).toBe(409);
    expect((await reader.run("get_player", { id }))[0]).toBe(404);
  }
});
