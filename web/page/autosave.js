/**
 * Stores the work after every change, and brings it back.
 *
 * Each document has a draft of its own, so opening another never overwrites one. A tab holds a lock on each
 * draft that it writes, and a second tab that restores the same one writes a copy. The entry in the tab's
 * history names the draft, which is how a reload finds it.
 */

import { pruneDrafts, putDraft } from "./drafts.js";
import { error } from "./messages.js";
import { nameOf } from "./status.js";

/** @import { Draft } from "./drafts.js" */
/** @import { State } from "./protocol.js" */
/** @import { Session } from "./session.js" */

/** @returns {string | undefined} */
export function draftOfThisTab() {
  return history.state?.draft;
}

/**
 * Holds a draft's lock for the life of the page. Without HTTPS or loopback there are no locks.
 *
 * @param {string} id
 * @returns {Promise<boolean>} Whether it was free.
 */
function claim(id) {
  if (!isSecureContext) return Promise.resolve(false);
  return new Promise((resolve) => {
    const hold = (/** @type {Lock | null} */ lock) => {
      resolve(lock !== null);
      return lock && new Promise(() => {});
    };
    navigator.locks.request(id, { ifAvailable: true }, hold).catch(() => resolve(false));
  });
}

/** @returns {Promise<Set<string | undefined>>} The ids that any tab holds. */
async function claimed() {
  const { held = [] } = isSecureContext ? await navigator.locks.query() : {};
  return new Set(held.map((lock) => lock.name));
}

/**
 * @param {string} wanted The id of a draft to go on with, or empty.
 * @returns {Promise<string>} That, or a new one if another tab writes it.
 */
async function draftId(wanted) {
  if (wanted && (await claim(wanted))) return wanted;
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  await claim(id);
  return id;
}

/**
 * Also takes a link out of the address, since a reload should now give the draft.
 *
 * @param {string} draft
 * @param {number} document
 */
function remember(draft, document) {
  if (draftOfThisTab() === draft && history.state.document === document) return;
  history.replaceState({ draft, document }, "", location.pathname + location.search);
}

export class Autosave {
  #session;
  /** @type {Map<number, Promise<string>>} The id of each document's draft. */
  #ids = new Map();
  /** @type {Map<string, number>} The document that writes each draft which this page has claimed. */
  #writers = new Map();
  /** The revision that was last asked for, or that needs no storing. */
  #asked;
  /** @type {Map<number, State>} The states since a `store` that is not answered yet, by revision. */
  #since = new Map();
  /** The last revision that the browser has. */
  #safe;
  /** @type {Draft | null} */
  #restoring = null;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#asked = session.state.revision;
    this.#safe = session.state.revision;
    // After a reload, the server still has the work. But another document must not overwrite this tab's draft.
    const { revision, document } = session.state;
    if (revision > 0 && history.state?.document === document) this.#assign(document, draftOfThisTab());

    session.onState((state, before) => this.#follow(state, before));
    session.on("stored", ({ revision, data }) => this.#answered(revision, data));
    session.on("saved", () => {
      // Storing it again marks the draft as one that holds no unsaved work.
      this.#asked = 0;
      session.send();
    });
    session.on("message", ({ level }) => {
      if (level === "error") this.#restoring = null;
    });
    session.on("failure", () => {
      this.#restoring = null;
      this.#since.clear();
    });
    addEventListener("beforeunload", (event) => {
      const { revision, edited } = session.state;
      if (edited && revision !== this.#safe) event.preventDefault();
    });
  }

  /** @param {Draft} draft */
  async restore(draft) {
    const data = new Uint8Array(await draft.contents.arrayBuffer());
    this.#restoring = draft;
    this.#session.send({ type: "restore", data });
  }

  #showIfSafe() {
    document.body.dataset.stored = String(this.#session.state.revision === this.#safe);
  }

  /**
   * Gives a document a draft.
   *
   * @param {number} document
   * @param {string} [wanted] The draft that it came from.
   */
  #assign(document, wanted = "") {
    const writer = this.#writers.get(wanted);
    // If undo brings the former writer back, that gets a new draft.
    if (writer !== undefined) this.#ids.delete(writer);
    const id = writer === undefined ? draftId(wanted) : Promise.resolve(wanted);
    void id.then((it) => this.#writers.set(it, document));
    this.#ids.set(document, id);
    return id;
  }

  /**
   * @param {State} state
   * @param {State} before
   */
  #follow(state, before) {
    // A new editor, after the last one ran out of memory, numbers its documents afresh.
    if (state.revision < before.revision) this.#ids.clear();
    if (this.#restoring && state.document !== before.document) {
      this.#assign(state.document, this.#restoring.id);
      remember(this.#restoring.id, state.document);
      this.#restoring = null;
      this.#asked = state.revision;
      this.#safe = state.revision;
    }
    this.#showIfSafe();

    if (this.#since.size > 0) this.#since.set(state.revision, state);
    // A `store` that has failed gives no answer, so only a busy editor is waited for.
    const waiting = this.#since.size > 0 && state.busy;
    if (waiting || state.revision === this.#asked || state.revision === 0) return;
    this.#asked = state.revision;
    this.#since.set(state.revision, state);
    this.#session.send({ type: "store" });
  }

  /**
   * @param {number} revision
   * @param {Uint8Array} data
   */
  #answered(revision, data) {
    const state = this.#since.get(revision);
    this.#since.clear();
    // The next reply starts the next `store`, if one is due.
    this.#session.send();
    // If no reply showed that revision, its document is not known. There is a later one to store instead.
    if (!state) return;
    this.#write(state, data).catch((cause) =>
      error(`The browser cannot keep your work, so download it before you leave. ${cause}`),
    );
  }

  /**
   * @param {State} state
   * @param {Uint8Array} data
   */
  async #write(state, data) {
    const id = await (this.#ids.get(state.document) ?? this.#assign(state.document));
    const { rule, population, file } = state;
    const edited = file ? file.unsaved && state.edited : state.edited;
    const contents = new Blob([data.slice()]);
    await putDraft({
      id,
      name: nameOf(state),
      rule,
      population,
      edited,
      file: file?.key ?? null,
      time: Date.now(),
      contents,
    });
    this.#safe = state.revision;
    remember(id, state.document);
    this.#showIfSafe();
    await pruneDrafts(await claimed());
  }
}
