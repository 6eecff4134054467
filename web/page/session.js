/** The page's side of the protocol: commands go out in batches, and states and events come back. */

import { pack, unpack } from "./protocol.js";
import { exchange } from "./transport.js";

/** @import { Command, EditorEvent, State, View } from "./protocol.js" */
/** @typedef {EditorEvent | {type: "state", state: State} | {type: "failure", text: string}} SessionEvent */

/** A page that is out of sight gets no animation frames, but must still store its work. */
const UNSEEN_FRAME_MS = 200;

/** @returns {Promise<unknown>} */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, UNSEEN_FRAME_MS);
  });
}

export class Session {
  /** @type {State} The latest. */
  state;
  /** @type {View} */
  #view;
  /** @type {Command[]} */
  #queue = [];
  /** @type {((event: SessionEvent) => void)[]} */
  #listeners = [];
  #seen = 0;
  #wanted = false;
  #running = false;
  /** False while an embedded pattern is scrolled out of sight. */
  onScreen = true;

  /**
   * @param {View} view
   * @param {State} state
   */
  constructor(view, state) {
    this.#view = view;
    this.state = state;
  }

  /**
   * @param {View} view
   * @returns {Promise<[Session, EditorEvent[]]>} Also the first events, which no listener could hear.
   */
  static async connect(view) {
    const { state, events } = unpack(await exchange(pack({ view, seen: 0, commands: [] })));
    return [new Session(view, state), events];
  }

  /**
   * With no commands, it only asks for the state and the frame.
   *
   * @param {...Command} commands
   */
  send(...commands) {
    this.#queue.push(...commands);
    this.#wanted = true;
    if (!this.#running) void this.#run();
  }

  /** @param {Partial<View>} changes */
  setView(changes) {
    this.#view = { ...this.#view, ...changes };
    this.send();
  }

  /**
   * @template {SessionEvent["type"]} Type
   * @param {Type} type
   * @param {(event: SessionEvent & {type: Type}) => void} listener
   */
  on(type, listener) {
    this.#listeners.push((event) => {
      if (event.type === type) listener(/** @type {SessionEvent & {type: Type}} */ (event));
    });
  }

  /** @param {(state: State, before: State) => void} listener Called for every reply. */
  onState(listener) {
    let before = this.state;
    this.on("state", ({ state }) => {
      listener(state, before);
      before = state;
    });
  }

  /** @param {SessionEvent} event */
  emit(event) {
    if (event.type === "frame") this.#seen = event.serial;
    for (const listener of this.#listeners) listener(event);
  }

  async #run() {
    this.#running = true;
    document.body.dataset.busy = "true";
    try {
      // Commands that one input sends in several calls then travel together.
      await Promise.resolve();
      // The wait for the next frame starts with the exchange, so a slow one adds no wait.
      while (this.#wanted) await Promise.all([nextFrame(), this.#exchange()]);
    } finally {
      this.#running = false;
      document.body.dataset.busy = "false";
    }
  }

  async #exchange() {
    this.#wanted = false;
    const request = pack({ view: this.#view, seen: this.#seen, commands: this.#queue.splice(0) });
    let reply;
    try {
      reply = unpack(await exchange(request));
    } catch (error) {
      // The editor may have been replaced, which one more exchange will show.
      if (this.#seen !== 0) this.#wanted = true;
      this.#seen = 0;
      this.emit({ type: "failure", text: error instanceof Error ? error.message : String(error) });
      return;
    }
    this.state = reply.state;
    // A pattern plays only while a page asks. Nobody needs that of a page that cannot be seen.
    const watched = this.onScreen && !document.hidden;
    if (reply.state.busy && (watched || !reply.state.playing)) this.#wanted = true;
    this.emit({ type: "state", state: reply.state });
    for (const event of reply.events) this.emit(event);
  }
}
