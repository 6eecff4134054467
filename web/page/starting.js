/** What the page shows first: a link, the work that was left, or the first screen. Also the list of drafts. */

import { Autosave, draftOfThisTab } from "./autosave.js";
import { closeDialogs } from "./dialogs.js";
import { button, closeButton, dialog, element, make } from "./dom.js";
import { deleteDraft, listDrafts } from "./drafts.js";
import { note, offer } from "./messages.js";
import { short } from "./numbers.js";
import { welcome } from "./opening.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Session } from "./session.js" */

/** Where storage is blocked there are none, and the first change says so. */
function drafts() {
  return listDrafts().catch(() => []);
}

/** @param {Draft} draft */
function when({ time }) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {Draft} draft */
function isBlank({ edited, population }) {
  return !edited && population === "0";
}

function hasLink() {
  return new URLSearchParams(location.hash.slice(1)).size > 0;
}

/**
 * @param {Autosave} autosave
 * @param {Draft} draft
 */
function draftEntry(autosave, draft) {
  const restore = () => {
    closeDialogs();
    void autosave.restore(draft);
  };
  const discard = async () => {
    if (draft.edited && !confirm(`Discard your work on ${draft.name}?`)) return;
    await deleteDraft(draft.id);
    await showDrafts(autosave);
  };
  const name = make("span", "", draft.edited ? `${draft.name}, edited` : draft.name);
  const details = make("span", "muted", `${short(draft.population)} cells · ${when(draft)}`);
  return make("li", "", button("entry", restore, name, details), closeButton(`Discard ${draft.name}`, discard));
}

/** @param {Autosave} autosave */
async function showDrafts(autosave) {
  const others = (await drafts()).filter((draft) => draft.id !== draftOfThisTab() && !isBlank(draft));
  element("recent").hidden = others.length === 0;
  element("drafts").replaceChildren(...others.map((draft) => draftEntry(autosave, draft)));
}

/** @param {Autosave} autosave */
async function restoreOwn(autosave) {
  const own = (await drafts()).find((draft) => draft.id === draftOfThisTab());
  if (own) await autosave.restore(own);
}

/**
 * @param {Session} session
 * @param {Autosave} autosave
 */
async function showFirst(session, autosave) {
  const { file, revision } = session.state;
  const fitting = (await drafts()).filter((draft) => draft.file === (file?.key ?? null));
  const last = fitting.find((draft) => draft.id === draftOfThisTab()) ?? fitting.at(0);
  if (hasLink()) {
    session.send({ type: "open_link", fragment: location.hash });
    if (last?.edited) note(`Your work on ${last.name} is kept under Open.`);
  } else if (revision > 0) {
    // The server has the work, with its history.
  } else if (file) {
    // The file may be newer than the draft.
    if (last?.edited)
      offer(`There is unsaved work on ${file.name} from ${when(last)}.`, "Restore", () => autosave.restore(last));
  } else if (last && !isBlank(last)) {
    await autosave.restore(last);
  } else {
    welcome(session);
  }
}

/** @param {Session} session */
export async function start(session) {
  const autosave = new Autosave(session);
  new MutationObserver(() => showDrafts(autosave)).observe(dialog("open"), { attributeFilter: ["open"] });

  addEventListener("popstate", () => {
    if (!hasLink()) return void restoreOwn(autosave);
    if (session.state.edited) note("Undo brings back your work, which is also kept under Open.");
    session.send({ type: "open_link", fragment: location.hash });
  });

  // An editor that ran out of memory is replaced by an empty one.
  session.onState((state, before) => {
    if (state.revision < before.revision) void restoreOwn(autosave);
  });

  await showFirst(session, autosave);
}
