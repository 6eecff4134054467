/** The work that the browser keeps, in IndexedDB. Every later release must be able to read these records. */

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} name
 * @property {string} rule
 * @property {string} population
 * @property {number} time When it was stored, in milliseconds since 1970.
 * @property {boolean} edited Whether the user changed it. If not, it can be had again from its source.
 * @property {string | null} file The key of the server's file.
 * @property {Blob} contents What the editor's `restore` takes. As a blob, it is not read to list the drafts.
 */

const STORE = "drafts";
const MOST_UNEDITED = 4;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {IDBTransactionMode} mode */
async function openStore(mode) {
  if (!database) {
    const request = indexedDB.open("lifejump", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "id" });
    database = result(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

/**
 * @param {(store: IDBObjectStore) => void} change
 * @returns {Promise<unknown>} Resolves once the change is committed.
 */
async function write(change) {
  const store = await openStore("readwrite");
  change(store);
  return new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(store.transaction.error);
  });
}

/** @returns {Promise<Draft[]>} The newest first. */
export async function listDrafts() {
  /** @type {Draft[]} */
  const drafts = await result((await openStore("readonly")).getAll());
  return drafts.sort((a, b) => b.time - a.time);
}

/** @param {string} id */
export function deleteDraft(id) {
  return write((store) => store.delete(id));
}

/** @param {Draft} draft */
export function putDraft(draft) {
  return write((store) => store.put(draft));
}

/**
 * Drops all but the newest few of the drafts that were never edited.
 *
 * @param {Set<string | undefined>} inUse Ids that stay whatever their age.
 */
export async function pruneDrafts(inUse) {
  const unedited = (await listDrafts()).filter((draft) => !draft.edited);
  for (const { id } of unedited.slice(MOST_UNEDITED)) {
    if (!inUse.has(id)) await deleteDraft(id);
  }
}
