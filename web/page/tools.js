/** The tool in hand, and the state that it draws. */

import { button, element, make } from "./dom.js";
import { canvas } from "./stage.js";

/** @import { Color, Command } from "./protocol.js" */
/** @import { Session } from "./session.js" */
/** @typedef {"pan" | "draw" | "erase" | "select"} Tool */

/** @param {Color} color */
function swatch(color) {
  const made = make("span", "swatch");
  made.style.background = `rgb(${color.join(" ")})`;
  return made;
}

export class Tools {
  /** @type {Tool} */
  current;
  drawn = 1;
  /** Whether the only tool is the one that pans. */
  locked;
  #session;
  /** What the picker of states shows. */
  #shown = "";

  /**
   * @param {Session} session
   * @param {boolean} locked
   */
  constructor(session, locked) {
    this.#session = session;
    this.locked = locked;
    this.current = this.#firstTool();
    session.onState((state, before) => {
      if (state.document !== before.document) this.current = this.#firstTool();
      if (this.drawn >= state.colors.length) this.drawn = 1;
      const moves = state.floating || (this.current === "select" && state.pointer?.inSelection);
      canvas.dataset.cursor = moves ? "move" : this.current === "pan" ? "grab" : "";
      this.#showStates(state.colors);
    });
  }

  /** @param {Tool} tool */
  take(tool) {
    this.current = tool;
    this.#session.send();
  }

  /** @param {number} state */
  drawIn(state) {
    if (this.locked || state >= this.#session.state.colors.length) return;
    this.drawn = state;
    this.take("draw");
  }

  /** Whether a drag or an arrow key moves the view, and not the pointer. */
  get pans() {
    return this.current === "pan" && !this.#session.state.floating;
  }

  /** @returns {Command} The start of a click or a drag. */
  press() {
    return { type: "press", tool: this.current === "pan" ? "select" : this.current, state: this.drawn };
  }

  /** A first click on a pattern that has just been opened should not change it. */
  #firstTool() {
    return this.locked || this.#session.state.bounds ? "pan" : "draw";
  }

  /** @param {Color[]} colors */
  #showStates(colors) {
    const wanted = `${this.drawn} ${colors.join()}`;
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    element("state").hidden = colors.length <= 2;
    element("state").replaceChildren(swatch(colors[this.drawn]), String(this.drawn));
    const choices = colors.map((color, state) => {
      const choice = button("", () => this.drawIn(state), swatch(color), String(state));
      choice.ariaLabel = `State ${state}`;
      choice.ariaPressed = String(state === this.drawn);
      return choice;
    });
    element("states").replaceChildren(...choices.slice(1));
  }
}
