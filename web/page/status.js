/** The readouts in the bars, and the bars that come and go with the state. */

import { element, setText, typed } from "./dom.js";
import { scale, short, size } from "./numbers.js";

/** @import { Job, Pointer, State } from "./protocol.js" */

/**
 * @param {string} id
 * @param {string} decimal
 */
function showCount(id, decimal) {
  setText(id, short(decimal));
  element(id).dataset.exact = decimal;
}

/** @param {State} state */
export function nameOf({ name, file }) {
  return name || file?.name || "Untitled";
}

/** @param {string} comments Their start goes on one line, without scripts. */
function firstWords(comments) {
  const prose = comments.slice(0, 1000).replace(/\[\[.*?(\]\]|$)/gs, "");
  const lines = prose.split("\n").filter((line) => line.trim() !== "");
  return lines.join(" · ");
}

/** @param {Pointer | null} pointer */
function showPointer(pointer) {
  element("pointer").hidden = !pointer;
  if (!pointer) return;
  const state = pointer.state > 1 ? `, state ${pointer.state}` : "";
  setText("pointer-object", pointer.object ?? "");
  setText("pointer-cell", `x ${short(pointer.x)}\u2002y ${short(pointer.y)}${state}`);
}

/** @param {Job | null} job */
function showJob(job) {
  element("job").hidden = !job;
  if (!job) return;
  setText("job-label", job.label.replace(/\d{5,}/g, short));
  setText("job-generation", job.generation === null ? "" : `at ${short(job.generation)}`);
  const progress = typed("job-progress", HTMLProgressElement);
  if (job.fraction === null) progress.removeAttribute("value");
  else progress.value = job.fraction;
}

/** @param {State} state */
export function showStatus(state) {
  const name = `${state.file?.unsaved ? "• " : ""}${nameOf(state)}`;
  const title = `${name} – lifejump`;
  if (document.title !== title) document.title = title;
  setText("name", name);
  setText("rule", state.rule);
  setText("comment", firstWords(state.comments));
  showCount("generation", state.generation);
  showCount("population", state.population);
  setText("scale", scale(state.zoom));
  showPointer(state.pointer);
  showJob(state.job);
  element("job").classList.toggle("playing", state.playing);
  element("out-of-view").hidden = state.bounds?.outline.length !== 0;
  element("save").hidden = !state.file;
  element("floating-bar").hidden = !state.floating;
  element("selection-bar").hidden = !state.selection || state.floating !== null;
  if (state.selection) setText("selection-size", size(state.selection));
}
