/** What all dialogs, popovers and panels share, and the dialog that asks for one value. */

import { button, closeButton, dialog, element, input, onSubmit, setText } from "./dom.js";
import { canvas } from "./stage.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} verb
 * @property {string} hint
 * @property {string} [value] By default the last answer, so that a mistyped one can be mended.
 * @property {string} [pattern] A regular expression that the answer must match.
 * @property {Record<string, string>} [suggestions] Values by their names.
 */

/** @type {Map<string, string>} By title. */
const lastAnswers = new Map();
/** @type {(answer: string) => void} */
let answered = () => {};

/**
 * @param {Question} question
 * @param {(answer: string) => void} then Not called if the dialog is dismissed.
 */
export function ask({ title, verb, hint, value, pattern = ".*", suggestions = {} }, then) {
  setText("question-title", title);
  setText("question-verb", verb);
  setText("question-hint", hint);
  answered = (answer) => {
    closeDialogs();
    lastAnswers.set(title, answer);
    then(answer);
  };
  const choices = Object.entries(suggestions).map(([name, it]) => button("plain", () => answered(it), name));
  element("suggestions").replaceChildren(...choices);
  input("answer").pattern = pattern;
  input("answer").value = value ?? lastAnswers.get(title) ?? "";
  dialog("question").showModal();
  input("answer").select();
}

export function closeDialogs() {
  for (const open of document.querySelectorAll("dialog")) open.close();
}

/** @param {import("./session.js").Session} session */
export function startDialogs(session) {
  onSubmit("question-form", () => answered(input("answer").value.trim()));

  for (const placeholder of document.querySelectorAll("[data-close]")) {
    const box = placeholder.closest("dialog, section");
    const close = () => {
      if (box instanceof HTMLDialogElement) return box.close();
      box?.setAttribute("hidden", "");
      canvas.focus();
      session.send();
    };
    placeholder.replaceWith(closeButton("Close", close));
  }

  for (const popover of [element("menu"), element("states")]) {
    // In the capture phase, so that a dialog which the choice opens gives the focus back to the pattern.
    const chosen = () => {
      popover.hidePopover();
      canvas.focus();
    };
    popover.addEventListener("click", chosen, { capture: true });
  }
}
