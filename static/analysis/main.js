// The analysis page, which shows the analysis board or a game file, as its address says.

/** @import {GameFile} from "./game-file.js" */
import { Lesson } from "../lesson/lesson.js";
import { enterView, inAddress, keepInAddress } from "../lib/address.js";
import { BoardView } from "../lib/board.js";
import { byId, el, fill, onClick } from "../lib/dom.js";
import { chip, count, explain } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { GameRecord } from "../lib/record.js";
import { keptFile, listenForFiles } from "./game-file.js";
import { readBoard } from "./position.js";
import { showPosition } from "./workbench.js";

const lesson = new Lesson(new BoardView(byId("board")));
let file = keptFile();

/** @param {GameFile} shown */
function showFile(shown) {
  fill(byId("title"), "Game file");
  fill(byId("facts"), chip(shown.max_tile), " ", el("bdi", {}, shown.name), ` · ${count(shown.score, "point")}`);
  lesson.open(GameRecord.fromSteps(shown));
  if (shown.steps.length) lesson.teach(shown.review);
}

function boardInAddress() {
  const text = inAddress("board");
  try {
    return text === null ? null : readBoard(text);
  } catch (error) {
    notify("address", `The board in that link is damaged. ${explain(error)} This is another board instead.`);
    return null;
  }
}

function showWorkbench() {
  if (inAddress("file") !== null) {
    notify("address", "A link does not carry a game file. Open the file to see its review.");
    for (const key of ["file", "move"]) keepInAddress(key, null);
  }
  lesson.close();
  fill(byId("title"), "Analysis");
  fill(byId("facts"), "Try any position. Nothing here is ranked.");
  byId("reopen").hidden = !file;
  showPosition(boardInAddress());
}

function showAddress() {
  const shown = inAddress("file") === null ? null : file;
  dismiss("address");
  byId("file").hidden = !shown;
  byId("workbench").hidden = Boolean(shown);
  if (shown) showFile(shown);
  else showWorkbench();
}

function goToFile() {
  enterView("?file=1");
  showAddress();
  byId("title").focus();
}

listenForFiles((opened) => {
  file = opened;
  goToFile();
});
onClick("reopen", goToFile);
addEventListener("popstate", showAddress);
showAddress();
