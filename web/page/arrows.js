/** The keys that stand in for the mouse: the arrows move the view or the pointer, Enter clicks, and Shift drags. */

import { isTyping } from "./dom.js";
import { canvas } from "./stage.js";

/** @import { Command } from "./protocol.js" */

/** @type {Partial<Record<string, [number, number]>>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PAN_PIXELS = 64;

/** @type {Command} Puts the pointer in the middle if there is none. */
const SHOW_POINTER = { type: "nudge", dx: 0, dy: 0 };

/**
 * @param {import("./session.js").Session} session
 * @param {import("./tools.js").Tools} tools
 */
export function startArrows(session, tools) {
  let dragging = false;

  function endDrag() {
    if (dragging) session.send({ type: "release" });
    dragging = false;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {[number, number]} direction
   */
  function arrow({ ctrlKey, metaKey, shiftKey }, [dx, dy]) {
    if ((ctrlKey || metaKey) && !tools.locked) {
      session.send({ type: "move", dx, dy });
    } else if (tools.pans) {
      const across = shiftKey ? Math.ceil(canvas.width / 2) : PAN_PIXELS;
      const down = shiftKey ? Math.ceil(canvas.height / 2) : PAN_PIXELS;
      session.send({ type: "pan", dx: dx * across, dy: dy * down });
    } else {
      if (shiftKey && !dragging) session.send(SHOW_POINTER, tools.press());
      dragging ||= shiftKey;
      session.send({ type: "nudge", dx, dy });
    }
  }

  document.addEventListener("keydown", (event) => {
    const inPanel = event.target instanceof Element && event.target.closest("#panels, [popover]");
    if (isTyping(event) || inPanel || event.altKey) return;
    const direction = DIRECTIONS[event.key];
    if (direction) {
      event.preventDefault();
      // The Enter that follows is then for the pattern, whichever button had the focus.
      canvas.focus();
      arrow(event, direction);
    } else if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) {
      if (session.state.floating) session.send({ type: "place" });
      else if (!tools.pans) session.send(SHOW_POINTER, tools.press(), { type: "release" });
    } else if (/^[1-9]$/.test(event.key) && !event.ctrlKey && !event.metaKey) {
      tools.drawIn(Number(event.key));
    }
  });

  document.addEventListener("keyup", (event) => {
    if (event.key === "Shift") endDrag();
    // The pattern has the focus nearly always, so its ring shows only on arriving by Tab.
    canvas.classList.toggle(
      "tabbed-to",
      event.target === canvas && (event.key === "Tab" || canvas.matches(".tabbed-to")),
    );
  });
  canvas.addEventListener("blur", () => {
    canvas.classList.remove("tabbed-to");
    endDrag();
  });
}
