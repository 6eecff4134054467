/** The page in the frame that `<lifejump-pattern>` makes. It plays one pattern, and stores nothing. */

import { element } from "./dom.js";
import { linkTo } from "./sharing.js";

/**
 * What the element posts to its frame.
 *
 * @typedef {object} Embedding
 * @property {string | Uint8Array} pattern The element's text, or the file at its `src`.
 * @property {string | null} rule
 * @property {string | null} generation
 * @property {boolean} autostart
 */

/**
 * @param {import("./session.js").Session} session
 * @param {Embedding} embedding
 */
function show(session, { pattern, rule, generation, autostart }) {
  if (typeof pattern === "string") {
    const ruled = rule ? `&rule=${encodeURIComponent(rule)}` : "";
    session.send({ type: "open_link", fragment: `#pattern=${encodeURIComponent(pattern)}${ruled}` });
  } else {
    session.send({ type: "open", data: pattern });
    if (rule) session.send({ type: "set_rule", rule });
  }
  if (generation) {
    session.send({ type: "go_to", generation });
    let fitted = false;
    session.onState((state) => {
      if (fitted || state.generation === state.start) return;
      fitted = true;
      session.send({ type: "fit" });
    });
  }
  if (autostart && !matchMedia("(prefers-reduced-motion: reduce)").matches) session.send({ type: "play" });
}

/** @param {import("./session.js").Session} session */
export function startEmbedded(session) {
  element("edit").hidden = false;
  session.on("link", ({ fragment }) => open(linkTo(fragment), "_blank", "noopener"));
  addEventListener("message", ({ source, data }) => {
    if (source === parent) show(session, data);
  });
  const watcher = new IntersectionObserver((changes) => {
    session.onScreen = changes[changes.length - 1].isIntersecting;
    session.send();
  });
  watcher.observe(document.body);
  parent.postMessage("lifejump is ready", "*");
}
