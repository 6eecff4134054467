/** Runs jobs. The first message is the compiled module, and each later one a job, which ends in "done" or "lost". */

import { Engine, initSync } from "./lifejump_web.js";

/**
 * @param {Engine} engine
 * @param {Uint8Array} job
 */
function run(engine, job) {
  try {
    engine.run(job, (report) => postMessage(report));
    postMessage("done");
  } catch {
    postMessage("lost");
  }
}

onmessage = (/** @type {MessageEvent<WebAssembly.Module>} */ { data: module }) => {
  initSync({ module });
  const engine = new Engine();
  onmessage = ({ data }) => run(engine, data);
};
