// The handheld's sounds, synthesised, and the switch that turns them off.

/** @import {Motion} from "../lib/board.js" */
import { byId } from "../lib/dom.js";
import { recall, remember, watch } from "../lib/storage.js";

/** Sounds closer together than this would only be a buzz. */
const REST_MS = 60;

/** @type {AudioContext | undefined} */
let audio;
let playedAt = -Infinity;
const isOn = () => recall("sound") !== false;

export function setUpSound() {
  const toggle = byId("sound");
  const show = () => toggle.setAttribute("aria-pressed", String(isOn()));
  toggle.addEventListener("click", () => {
    remember("sound", !isOn());
    show();
  });
  watch("sound", show);
  show();
  // Browsers let sound start only from a gesture.
  const wake = () => {
    if (!isOn() || !window.AudioContext) return;
    audio ??= new AudioContext();
    if (audio.state !== "running") audio.resume().catch(() => {});
  };
  addEventListener("keyup", wake);
  addEventListener("pointerup", wake);
}

/** @type {(source: AudioScheduledSourceNode, volume: number, lengthMs: number, delayMs: number) => void} */
function fade(source, volume, lengthMs, delayMs) {
  const { context } = source;
  const start = context.currentTime + delayMs / 1000;
  const end = start + lengthMs / 1000;
  const envelope = new GainNode(context, { gain: 0 });
  envelope.gain
    .setValueAtTime(0, start)
    .linearRampToValueAtTime(volume, start + 0.005)
    .linearRampToValueAtTime(0, end);
  source.connect(envelope).connect(context.destination);
  source.start(start);
  source.stop(end);
}

/** @type {(type: OscillatorType, frequency: number, lengthMs: number, delayMs?: number) => void} */
function tone(type, frequency, lengthMs, delayMs = 0) {
  if (!audio || !isOn()) return;
  fade(new OscillatorNode(audio, { type, frequency }), type === "square" ? 0.03 : 0.06, lengthMs, delayMs);
}

/** @param {Motion} motion */
export function soundMove({ gained }) {
  if (performance.now() - playedAt < REST_MS) return;
  playedAt = performance.now();
  if (gained) {
    tone("triangle", 523.25, 120);
    tone("triangle", 659.25, 100);
  } else {
    tone("triangle", 220, 50);
  }
  tone("triangle", 440, 80, 110);
}

export function soundWin() {
  for (const [i, frequency] of [523.25, 659.25, 783.99].entries()) tone("square", frequency, 120, 200 + 120 * i);
}

export function soundGameOver() {
  if (!audio || !isOn()) return;
  const buffer = audio.createBuffer(1, 0.4 * audio.sampleRate, audio.sampleRate);
  const noise = Float32Array.from({ length: buffer.length }, () => 2 * Math.random() - 1);
  buffer.copyToChannel(noise, 0);
  fade(new AudioBufferSourceNode(audio, { buffer }), 0.04, 400, 200);
}
