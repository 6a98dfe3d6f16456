// The analysis board: what each key, swipe and button does while a position is set up or played on.

/** @import {Motion} from "../lib/board.js" */
/** @import {Board, Direction, Spawn} from "../lib/types.js" */
import { analysisPath, boardText, keepInAddress } from "../lib/address.js";
import { announce, describeCells, describeMove } from "../lib/announce.js";
import { BoardView } from "../lib/board.js";
import { ask, copyField } from "../lib/dialogs.js";
import { button, byId, el, fill, onClick } from "../lib/dom.js";
import { count, explain } from "../lib/format.js";
import { listenToKeys, listenToSwipes } from "../lib/input.js";
import { bump } from "../lib/refusals.js";
import { drawTile, emptyBoard, firstBoard, legalMoves, place, randomWords, TILES } from "../lib/rules.js";
import { fullLink } from "../lib/site.js";
import { Line } from "./line.js";
import { Picker } from "./picker.js";
import { checkSum } from "./position.js";
import { Ratings } from "./ratings.js";
import { Typing } from "./typing.js";

/** The value of the tile that the player places after each move. 0 leaves it to chance. */
const DEALS = [0, 2, 4];

const view = new BoardView(byId("position"));
const ratings = new Ratings(push);
const typing = new Typing();
const picker = new Picker(byId("picker"), { press: pressCell, type: typeKey });
let line = new Line(firstBoard(randomWords));
let isEditing = false;
let deal = 0;

/** Starts from a position, unless it is the one on screen. @param {Board | null} board null keeps that one */
export function showPosition(board) {
  if (board && String(board) !== String(line.frame.board)) line = new Line(board);
  draw();
}

/** @param {Board} board */
function replace(board) {
  typing.reset();
  line.replace(board);
  draw();
}

function prompt() {
  const { turn, score } = line.frame;
  if (isEditing) return "Choose a cell and then its tile. Or type the tiles, with a space after each.";
  if (line.unfinished) return `Choose an empty cell for the new ${deal}. Or use the arrows, and type 2 or 4.`;
  return turn
    ? `${count(turn, "move")} and ${count(score, "point")} from where you began.`
    : "Swipe or use the arrow keys.";
}

/** @param {Motion | null} [motion] */
function draw(motion) {
  const { board, unfinished } = line;
  const isPicking = isEditing || unfinished !== null;
  const losesFocus = picker.hasFocus && !isPicking;
  view.show(board, motion);
  picker.show(isPicking ? board : null, !isEditing);
  if (losesFocus) view.grid.focus({ preventScroll: true });
  view.grid.tabIndex = isPicking ? -1 : 0;
  ratings.show(unfinished ? null : board);
  if (byId("prompt").textContent !== prompt()) fill(byId("prompt"), prompt());
  byId("palette").hidden = !isEditing;
  byId("line-controls").hidden = isEditing;
  byId("mode-edit").ariaPressed = String(isEditing);
  byId("mode-play").ariaPressed = String(!isEditing);
  byId("undo").ariaDisabled = String(!line.canUndo);
  byId("redo").ariaDisabled = String(!line.canRedo);
  byId("play-best").ariaDisabled = String(unfinished !== null || !legalMoves(board).length);
  for (const value of DEALS) byId(`deal-${value}`).ariaPressed = String(value === deal);
  keepInAddress("board", boardText(line.frame.board));
}

/** @param {Direction} direction */
function push(direction) {
  if (line.unfinished) return;
  const pushed = line.begin(direction);
  if (!pushed) return bump(view, direction);
  isEditing = false;
  if (deal) {
    draw({ ...pushed, spawn: null });
    picker.choose(pushed.board.flat().indexOf(0));
    return picker.focus();
  }
  line.finish(drawTile(pushed.board, randomWords));
  draw(line.frame);
  announce(describeMove(line.frame, line.frame.score));
}

async function playBest() {
  const best = await ratings.best();
  if (best) push(best);
}

/** Ends a move with a new tile. @param {Spawn} spawn */
function placeNewTile(spawn) {
  if (line.board[spawn.row][spawn.col]) return;
  line.finish(spawn);
  draw({ gained: 0, slides: [], spawn });
  announce(describeMove(line.frame, line.frame.score));
}

/** Changes the chosen cell. @param {number} value */
function setTile(value) {
  const { row, col } = picker.cell;
  try {
    line.replace(checkSum(place(line.board, { row, col, value })));
    draw();
    announce(`Row ${row + 1}, column ${col + 1}: ${value || "empty"}.`);
  } catch (error) {
    complain(explain(error));
  }
}

/** @param {string} text */
function complain(text) {
  fill(byId("prompt"), el("span", { class: "complaint" }, text));
}

function pressCell() {
  typing.reset();
  if (line.unfinished) placeNewTile({ ...picker.cell, value: deal });
}

/** @param {string} key */
function typeKey(key) {
  const { row, col } = picker.cell;
  if (key.toLowerCase() === "b") readOut();
  else if (!isEditing) {
    if (key === "2" || key === "4") placeNewTile({ row, col, value: Number(key) });
    else if (key === "Escape" || key.toLowerCase() === "u") undo();
    else return false;
  } else if (/^\d$/.test(key)) {
    const { value, wrong } = typing.type(key, line.board[row][col]);
    setTile(value);
    if (wrong) complain(`No tile starts with ${wrong}.`);
  } else {
    typing.reset();
    if (key === "Backspace" || key === "Delete") setTile(0);
    else if ([" ", ",", "Enter"].includes(key)) picker.advance();
    else if (key.toLowerCase() === "u") undo();
    else if (key === "Escape") setMode(false);
    else return false;
  }
  return true;
}

function readOut() {
  announce(describeCells(line.board));
}

function undo() {
  if (!line.canUndo) return;
  line.undo();
  draw();
  announce("Taken back.");
}

function redo() {
  if (!line.canRedo) return;
  line.redo();
  draw(line.frame);
  announce(describeMove(line.frame, line.frame.score));
}

/** @param {boolean} editing */
function setMode(editing) {
  if (editing && line.unfinished) line.undo();
  isEditing = editing;
  typing.reset();
  draw();
  if (!editing) return;
  picker.focus();
  byId("bench").scrollIntoView({ block: "nearest" });
}

/** @param {number} value */
function setDeal(value) {
  deal = value;
  if (line.unfinished && !deal) placeNewTile(drawTile(line.board, randomWords));
  else draw();
}

function share() {
  const link = copyField("Link", fullLink(analysisPath(line.frame.board)));
  return ask({ title: "Share this board", body: ["Whoever opens the link sees this position.", link], no: "Close" });
}

/** @param {number} value */
function swatch(value) {
  const click = () => {
    typing.reset();
    setTile(value);
  };
  return el("button", { type: "button", "data-tile": value || null, click }, String(value || "Empty"));
}

fill(
  byId("palette"),
  ...[0, ...TILES].map(swatch),
  button("Take back", undo, "small"),
  button("Clear the board", () => replace(emptyBoard()), "small"),
);
const hasKeys = () => !byId("workbench").hidden && byId("picker").hidden === true;
listenToKeys(byId("position"), push, { KeyB: readOut, KeyE: playBest, KeyR: redo, KeyU: undo }, hasKeys);
listenToSwipes(byId("position"), push);
onClick("mode-play", () => setMode(false));
onClick("mode-edit", () => setMode(true));
onClick("undo", undo);
onClick("redo", redo);
onClick("play-best", playBest);
onClick("share", share);
onClick("fresh", () => replace(firstBoard(randomWords)));
for (const value of DEALS) onClick(`deal-${value}`, () => setDeal(value));
