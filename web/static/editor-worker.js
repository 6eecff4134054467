/**
 * Holds the `Editor`, and hands its jobs to the engine's worker, as `protocol.js` describes.
 * Each request from the page is answered with a reply, or with a string that says why there is none.
 */

import init, { Editor } from "./lifejump_web.js";

/** How long a job that is no longer wanted may take to end by itself, which keeps the engine's memo. */
const GRACE_MS = 100;

class Driver {
  #editor = new Editor();
  #module;
  /** @type {Worker | null} */
  #engine = null;
  #working = false;
  /** @type {number | undefined} */
  #deadline;
  /** @type {unknown} A trap between two requests, for the next one to report. */
  #trap;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
  }

  /** @param {Uint8Array} request */
  exchange(request) {
    if (this.#trap) throw this.#trap;
    const reply = this.#editor.exchange(request);
    this.#superviseEngine();
    return reply;
  }

  #superviseEngine() {
    if (this.#working) {
      if (!this.#editor.wantsJob()) this.#deadline ??= setTimeout(() => this.#hear("lost"), GRACE_MS);
      return;
    }
    const job = this.#editor.takeJob();
    if (!job) return;
    this.#working = true;
    this.#engine ??= this.#startEngine();
    this.#engine.postMessage(job, [job.buffer]);
  }

  #startEngine() {
    const engine = new Worker(new URL("engine-worker.js", import.meta.url), { type: "module" });
    engine.onmessage = ({ data }) => {
      if (engine === this.#engine) this.#hear(data);
    };
    engine.onerror = (event) => {
      event.preventDefault();
      if (engine === this.#engine) this.#hear("lost");
    };
    engine.postMessage(this.#module);
    return engine;
  }

  /** @param {Uint8Array | "done" | "lost"} news */
  #hear(news) {
    try {
      if (typeof news === "string") this.#endJob(news === "lost");
      else this.#editor.report(news);
      this.#superviseEngine();
    } catch (trap) {
      this.#trap = trap;
    }
  }

  /** @param {boolean} lost */
  #endJob(lost) {
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    this.#working = false;
    if (!lost) return;
    this.#engine?.terminate();
    this.#engine = null;
    this.#editor.engineLost();
  }
}

async function load() {
  const response = await fetch(new URL("lifejump_web_bg.wasm", import.meta.url));
  // Compiling while it arrives would need a media type that not every file server knows.
  const module = await WebAssembly.compile(await response.arrayBuffer());
  await init({ module_or_path: module });
  return new Driver(module);
}

const loaded = load().catch(String);

onmessage = async (/** @type {MessageEvent<Uint8Array>} */ { data }) => {
  const driver = await loaded;
  if (typeof driver === "string") return postMessage(driver);
  try {
    const reply = driver.exchange(data);
    postMessage(reply, [reply.buffer]);
  } catch (cause) {
    postMessage(`The editor has failed, and starts again from the work that it last stored.\n${cause}`);
  }
};
