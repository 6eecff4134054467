/** The ways out for a pattern: the clipboard, a link, a download, and the server's file. */

import { closeDialogs } from "./dialogs.js";
import { dialog, element, input, make, onSubmit, typed } from "./dom.js";
import { note, offer } from "./messages.js";
import { LINK_NOTE } from "./transport.js";

/** @import { ExportFormat } from "./protocol.js" */
/** @import { Session } from "./session.js" */

const DOWNLOAD_MS = 60_000;
const TOO_LARGE = "Copied only within the editor, since the RLE is over 16 MiB.";

/**
 * @param {string} fragment
 * @returns {string} The address of this page with that pattern.
 */
export function linkTo(fragment) {
  return location.origin + location.pathname + fragment;
}

/**
 * @param {string} text
 * @param {string} confirmation
 */
async function copy(text, confirmation) {
  try {
    await navigator.clipboard.writeText(text);
    note(confirmation);
  } catch {
    if (!text) return note(confirmation);
    const field = typed("copy-text", HTMLTextAreaElement);
    field.value = text;
    dialog("copy").showModal();
    field.select();
  }
}

/**
 * @param {string} name
 * @param {Blob} contents
 */
function download(name, contents) {
  const link = make("a", "");
  link.download = name;
  link.href = URL.createObjectURL(contents);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}

/** @param {Session} session */
function startSaving(session) {
  /** @type {HTMLElement | undefined} It holds only for the work and the file as they were when it was asked. */
  let question;
  session.on("saved", () => {
    question?.remove();
    note(`Saved ${session.state.file?.name}.`);
  });
  session.on("not_saved", ({ risks }) => {
    const text = [`The file ${session.state.file?.name} was not saved.`, ...risks].join(" ");
    question?.remove();
    question = offer(text, "Overwrite", () => session.send({ type: "save", overwrite: true }));
  });
  session.onState((state, before) => {
    if (state.revision !== before.revision) question?.remove();
  });
}

/** @param {Session} session */
export function startSharing(session) {
  session.on("copied", ({ text }) => void copy(text, text ? "Copied as RLE." : TOO_LARGE));
  session.on("link", ({ fragment }) => void copy(linkTo(fragment), LINK_NOTE));
  session.on("file", ({ name, mime, data }) => download(name, new Blob([data.slice()], { type: mime })));
  startSaving(session);

  session.onState(({ selection }) => (element("only-selection-label").hidden = !selection));
  onSubmit("download-form", () => {
    const format = /** @type {ExportFormat} */ (typed("format", HTMLSelectElement).value);
    const selection = session.state.selection !== null && input("only-selection").checked;
    closeDialogs();
    session.send({ type: "export", format, selection });
  });
  onSubmit("picture-form", () => {
    closeDialogs();
    session.send({ type: "export", format: "gif", frames: input("frames").valueAsNumber });
  });
}
