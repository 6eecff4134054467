/** The ways in for a pattern: paste, drop, the picker, typed text, and the examples. */

import { closeDialogs } from "./dialogs.js";
import { button, element, input, isTyping, make, onSubmit, typed } from "./dom.js";
import { error } from "./messages.js";
import { canvas } from "./stage.js";

/** @import { Command, Example } from "./protocol.js" */
/** @import { Session } from "./session.js" */

const FIRST_EXAMPLES = 6;
/** A little under the size of the largest request. */
const LARGEST_FILE = 255 * 2 ** 20;

/**
 * @param {"open" | "paste"} type
 * @param {string} text
 * @returns {Command}
 */
function commandFor(type, text) {
  // What was too large for the clipboard is still in the editor.
  if (type === "paste" && text === "") return { type };
  const link = /^\s*https?:[^\s#]*(#(?:\S*&)?pattern=\S*)\s*$/.exec(text);
  return link ? { type: "open_link", fragment: link[1] } : { type, data: new TextEncoder().encode(text) };
}

/**
 * @param {Session} session
 * @param {Command} command
 */
export function open(session, command) {
  closeDialogs();
  canvas.focus();
  session.send(command);
}

/**
 * Rule files go first, so that a pattern which came with its rule finds it.
 *
 * @param {Session} session
 * @param {Iterable<File>} files
 */
async function openFiles(session, files) {
  const isRule = (/** @type {File} */ file) => Number(file.name.endsWith(".rule"));
  closeDialogs();
  for (const file of [...files].sort((a, b) => isRule(b) - isRule(a))) {
    if (file.size > LARGEST_FILE) return error(`The file ${file.name} is over 255 MiB. Compress it with gzip.`);
    const bytes = await file.arrayBuffer().catch(() => null);
    if (!bytes) return error(`The browser cannot read ${file.name}.`);
    open(session, { type: "open", data: new Uint8Array(bytes), name: file.name });
  }
}

/**
 * Where the browser keeps the clipboard to itself, what was last copied here is pasted.
 *
 * @param {Session} session
 */
export async function pasteFromClipboard(session) {
  try {
    session.send(commandFor("paste", await navigator.clipboard.readText()));
  } catch {
    session.send(commandFor("paste", ""));
  }
}

/** @param {Session} session */
function startPasting(session) {
  document.addEventListener("paste", (event) => {
    if (isTyping(event) || !event.clipboardData) return;
    event.preventDefault();
    const text = event.clipboardData.getData("text/plain");
    canvas.focus();
    if (event.clipboardData.files.length > 0) void openFiles(session, event.clipboardData.files);
    else session.send(commandFor("paste", text));
  });
}

/** @param {Session} session */
function startDropping(session) {
  const { classList } = element("stage");
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    classList.add("dropping");
  });
  document.addEventListener("dragleave", () => classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    classList.remove("dropping");
    const dropped = event.dataTransfer;
    if (!dropped || (dropped.files.length === 0 && isTyping(event))) return;
    event.preventDefault();
    if (dropped.files.length > 0) void openFiles(session, dropped.files);
    else open(session, commandFor("open", dropped.getData("text/plain")));
  });
}

/**
 * @param {Session} session
 * @param {Example[]} examples
 */
function showExamples(session, examples) {
  const opener = (/** @type {string} */ id) => () => open(session, { type: "open_example", id });
  const entries = examples.map(({ id, name, description }) => {
    const entry = button("entry", opener(id), make("span", "", name), make("span", "muted", description));
    entry.title = description;
    return entry;
  });
  element("examples").replaceChildren(...entries);
  const first = examples.slice(0, FIRST_EXAMPLES).map(({ id, name }) => button("plain", opener(id), name));
  element("first-examples").replaceChildren(...first);
}

/**
 * Shows the first screen until there is a pattern, or the user starts to draw one.
 *
 * @param {Session} session
 */
export function welcome(session) {
  const card = element("welcome");
  card.hidden = false;
  canvas.addEventListener("pointerdown", () => (card.hidden = true));
  session.onState((state) => {
    if (state.revision > 0 || state.bounds || state.selection) card.hidden = true;
  });
}

/** @param {Session} session */
export function startOpening(session) {
  startPasting(session);
  startDropping(session);

  const text = typed("open-text", HTMLTextAreaElement);
  onSubmit("open-form", () => open(session, commandFor("open", text.value)));
  text.addEventListener("focus", () => text.select());
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    text.form?.requestSubmit();
  });

  const picker = input("picker");
  picker.addEventListener("change", () => {
    void openFiles(session, picker.files ?? []);
    // Otherwise choosing the same file again would be no change.
    picker.value = "";
  });

  session.on("examples", ({ examples }) => showExamples(session, examples));
  session.send({ type: "list_examples" });
}
