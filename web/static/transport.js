/** Reaches the editor in a worker. In the static folder this takes the place of the page's own `transport.js`. */

export const LINK_NOTE = "Copied the link.";

/** @type {Worker | null} */
let worker = null;

/**
 * @param {Uint8Array<ArrayBuffer>} request
 * @returns {Promise<Uint8Array>}
 */
export function exchange(request) {
  const editor = (worker ??= new Worker(new URL("editor-worker.js", import.meta.url), { type: "module" }));
  return new Promise((resolve, reject) => {
    /** @param {string} cause */
    function fail(cause) {
      // WebAssembly cannot go on after a trap, so the next exchange starts a new editor.
      editor.terminate();
      worker = null;
      reject(new Error(cause));
    }
    editor.onmessage = (/** @type {MessageEvent<Uint8Array | string>} */ { data }) =>
      typeof data === "string" ? fail(data) : resolve(data);
    editor.onerror = () => fail("Its worker does not load.");
    editor.postMessage(request, [request.buffer]);
  });
}
