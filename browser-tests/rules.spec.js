// The pages' rules, held to the same answers as `core`.

import { readFileSync } from "node:fs";
import { DIRECTIONS, drawTile, firstBoard, legalMoves, place, push, seededWords } from "../static/lib/rules.js";
import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";

function vectors(name) {
  const text = readFileSync(new URL(`../core/tests/vectors/${name}.jsonl`, import.meta.url), "utf8");
  return text.trim().split("\n").map(JSON.parse);
}

test("every push of core's vectors gives the same board and points", () => {
  for (const { board, ...answers } of vectors("slides")) {
    const moves = DIRECTIONS.filter((direction) => String(answers[direction].board) !== String(board));
    expect(legalMoves(board)).toEqual(moves);
    for (const direction of moves) expect(push(board, direction)).toMatchObject(answers[direction]);
  }
});

test("every seed of core's vectors deals the same game", () => {
  for (const game of vectors("games")) {
    const words = seededWords(game.seed);
    const start = firstBoard(words);
    let [board, score] = [start, 0];
    for (const letter of game.moves.toLowerCase()) {
      const direction = DIRECTIONS.find((name) => name[0] === letter);
      const pushed = push(board, direction);
      board = place(pushed.board, drawTile(pushed.board, words));
      score += pushed.gained;
    }
    expect(game).toMatchObject({ start, board, score, over: !legalMoves(board).length });
  }
});

test("the slides of a whole game are the server's", async ({ api }) => {
  const game = await api.upload(await api.player(), GAMES.upload);
  const { frames } = await api.get(`/games/${game.id}/frames?limit=100&from=50`);
  expect(frames).toHaveLength(100);
  for (const [i, { direction, slides }] of frames.slice(1).entries()) {
    const byOrigin = push(frames[i].board, direction).slides.toSorted((a, b) => (`${a.from}` < `${b.from}` ? -1 : 1));
    expect(byOrigin).toEqual(slides);
  }
});
