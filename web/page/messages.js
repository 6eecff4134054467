/** Notes and errors at the foot of the pattern. */

import { button, closeButton, element, make } from "./dom.js";

const MOST_MESSAGES = 3;
const SHORTEST_MS = 2500;
const MS_PER_LETTER = 60;

const list = element("messages");

/**
 * @param {string} text Lines after the first may point into a file, so they keep their columns.
 * @param {...HTMLElement} buttons
 */
function show(text, ...buttons) {
  const [first, ...rest] = text.split("\n");
  const words = make("p", "", first.charAt(0).toUpperCase() + first.slice(1));
  if (rest.length > 0) words.append(make("code", "", rest.join("\n")));
  const message = make(
    "div",
    "card bar",
    words,
    ...buttons,
    closeButton("Dismiss", () => message.remove()),
  );
  for (const other of [...list.children]) {
    if (other.textContent === message.textContent) other.remove();
  }
  list.append(message);
  if (list.children.length > MOST_MESSAGES) list.firstElementChild?.remove();
  return message;
}

/**
 * Goes away once there has been time to read it.
 *
 * @param {string} text
 */
export function note(text) {
  const message = show(text);
  setTimeout(() => message.remove(), SHORTEST_MS + MS_PER_LETTER * text.length);
}

/** @param {string} text */
export function error(text) {
  const message = show(text);
  message.classList.add("error");
  message.role = "alert";
  return message;
}

/**
 * Stays until it is taken up or dismissed.
 *
 * @param {string} text
 * @param {string} verb
 * @param {() => void} accept
 */
export function offer(text, verb, accept) {
  const accepted = () => {
    message.remove();
    accept();
  };
  const message = show(text, button("primary", accepted, verb));
  return message;
}

/** @returns {boolean} Whether there were any. */
export function dismissErrors(selector = ".error") {
  const errors = list.querySelectorAll(selector);
  for (const message of errors) message.remove();
  return errors.length > 0;
}

/** @param {import("./session.js").Session} session */
export function startMessages(session) {
  session.on("message", ({ level, text }) => (level === "error" ? error(text) : note(text)));
  session.on("failure", ({ text }) => error(text).classList.add("lasting"));
  session.onState((state, before) => {
    // The user has moved on. But that the editor has failed is still news once the work is back.
    if (state.revision !== before.revision) dismissErrors(".error:not(.lasting)");
  });
}
