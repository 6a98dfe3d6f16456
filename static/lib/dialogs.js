// Questions in a modal dialog, and forms that show their own errors.

/** @import {Child} from "./dom.js" */
import { button, el } from "./dom.js";
import { explain } from "./format.js";

const LEAVING_MS = 20_000;

// A held Enter would open a dialog and go on to answer it.
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});

/**
 * Runs `action` on each submit, one at a time. The form shows that it is under way, and why it failed.
 * @type {(form: HTMLFormElement, action: () => unknown) => void}
 */
export function onSubmit(form, action) {
  const complaint = el("p", { class: "complaint", role: "alert" });
  form.insertBefore(complaint, form.querySelector(".answers"));
  const submit = form.querySelector("button:not([type=button])");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (submit?.ariaBusy === "true") return;
    submit?.setAttribute("aria-busy", "true");
    complaint.textContent = "";
    try {
      await action();
    } catch (error) {
      complaint.textContent = explain(error);
    }
    submit?.removeAttribute("aria-busy");
  });
}

/** Opens another page. The action that awaits this stays under way until the page has gone. */
export function leaveFor(/** @type {string} */ path, /** @type {"assign" | "replace"} */ way = "assign") {
  location[way](path);
  return new Promise((resolve) => {
    addEventListener("pageshow", resolve, { once: true });
    // The visitor can stop a page from loading, and no event tells of that.
    setTimeout(resolve, LEAVING_MS);
  });
}

/**
 * Asks a question, and tells whether the answer was yes and `action` went through. The focus starts on the first
 * field, or else on `no`, so that a stray key gives the harmless answer. Closing the dialog would not stop an `action`
 * that is under way, so it stays open until that has ended.
 * @param {{title: string, body: Child[], yes?: string, no?: string, danger?: boolean, action?: () => unknown}} question
 * @returns {Promise<boolean>}
 */
export function ask({ title, body, yes, no = "Cancel", danger, action }) {
  const content = body.map((part) => (typeof part === "string" ? el("p", {}, part) : part));
  const dialog = el("dialog", { "aria-label": title });
  const cancel = button(no, () => dialog.close());
  const answers = el(
    "div",
    { class: "answers" },
    cancel,
    yes ? el("button", { class: `button ${danger ? "danger" : "primary"}` }, yes) : null,
  );
  const form = el("form", {}, el("h2", {}, title), ...content, answers);
  dialog.append(form);
  onSubmit(form, async () => {
    cancel.disabled = true;
    dialog.setAttribute("closedby", "none");
    try {
      await action?.();
    } finally {
      cancel.disabled = false;
      dialog.removeAttribute("closedby");
    }
    dialog.close("yes");
  });
  // For the browsers that do not know `closedby`.
  dialog.addEventListener("cancel", (event) => cancel.disabled && event.preventDefault());
  dialog.addEventListener("keydown", (event) => cancel.disabled && event.key === "Escape" && event.preventDefault());
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/** A text field and its label. @type {(label: string, value?: string) => [HTMLLabelElement, HTMLInputElement]} */
export function field(label, value = "") {
  const input = el("input", { type: "text", value, autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  input.addEventListener("focus", () => input.select());
  return [el("label", { class: "field" }, label, input), input];
}

/** A field to copy from. Plain HTTP has no clipboard API, so there the selection is copied. */
export function copyField(/** @type {string} */ label, /** @type {string} */ value) {
  const [labelled, input] = field(label, value);
  input.readOnly = true;
  const copy = button("Copy", async () => {
    input.select();
    try {
      await navigator.clipboard.writeText(value);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
  });
  return el("div", { class: "inline" }, labelled, copy);
}
