/** Reaches the editor in `lifejump edit`. The static folder has `../static/transport.js` in this file's place. */

export const LINK_NOTE = "Copied a link that works only on this computer, while this editor runs.";

/**
 * @param {Uint8Array<ArrayBuffer>} request
 * @returns {Promise<Uint8Array>}
 */
export async function exchange(request) {
  const response = await fetch("exchange", { method: "POST", body: request }).catch(() => {
    throw new Error("lifejump edit has stopped. Start it again to go on with your work.");
  });
  if (!response.ok) throw new Error(await response.text());
  const inflated = response.body?.pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}
