/** The mouse, the wheel and fingers on the pattern. */

import { canvas, pixelOf } from "./stage.js";

/** @import { Pixel } from "./protocol.js" */
/** @import { Session } from "./session.js" */
/** @import { Tools } from "./tools.js" */

/** How far the wheel turns for one doubling, by `deltaMode`: in pixels, lines and pages. */
const WHEEL_PER_DOUBLING = [100, 3, 1];
/** A pinch on a trackpad arrives as small turns of the wheel with Ctrl. */
const PINCH_GAIN = 3;

/**
 * @param {Pixel[]} places Of one pointer or two.
 * @returns {{middle: Pixel, spread: number}}
 */
function grip([first, second = first]) {
  return {
    middle: [Math.round((first[0] + second[0]) / 2), Math.round((first[1] + second[1]) / 2)],
    spread: Math.hypot(first[0] - second[0], first[1] - second[1]),
  };
}

/**
 * @param {Session} session
 * @param {Tools} tools
 */
export function startDragging(session, tools) {
  /** @type {Map<number, Pixel>} Where each pointer that is down was last. */
  const down = new Map();
  /** Whether the drag belongs to a tool. Otherwise it moves the view. */
  let editing = false;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, pixelOf(event));
    if (down.size > 1) {
      if (editing) session.send({ type: "abort" });
      editing = false;
      return;
    }
    const selects = event.shiftKey && !tools.locked;
    editing = event.button === 0 && (selects || !tools.pans);
    session.send({ type: "point", at: pixelOf(event) });
    if (editing) session.send(selects ? { type: "press", tool: "select" } : tools.press());
  });

  canvas.addEventListener("pointermove", (event) => {
    const at = pixelOf(event);
    if (editing || !down.has(event.pointerId)) {
      session.send({ type: "point", at });
      return;
    }
    const before = grip([...down.values()]);
    down.set(event.pointerId, at);
    const after = grip([...down.values()]);
    const dx = before.middle[0] - after.middle[0];
    const dy = before.middle[1] - after.middle[1];
    if (dx !== 0 || dy !== 0) session.send({ type: "pan", dx, dy });
    if (before.spread > 0 && after.spread > 0) {
      session.send({ type: "zoom", doublings: Math.log2(after.spread / before.spread), at: after.middle });
    }
  });

  /** @param {PointerEvent} event */
  function lift(event) {
    down.delete(event.pointerId);
    if (editing) session.send({ type: event.type === "pointerup" ? "release" : "abort" });
    editing = false;
  }
  canvas.addEventListener("pointerup", lift);
  canvas.addEventListener("pointercancel", lift);

  canvas.addEventListener("pointerleave", (event) => {
    // A finger leaves as it lifts, which is just when the name of what it tapped can be read.
    if (event.pointerType !== "touch") session.send({ type: "point" });
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

/**
 * @param {Session} session
 * @param {boolean} embedded Then the wheel scrolls the page until the pattern has been clicked.
 */
export function startWheel(session, embedded) {
  /** @param {WheelEvent} event */
  function turn(event) {
    if (embedded && !document.hasFocus() && !event.ctrlKey) return;
    event.preventDefault();
    const gain = event.ctrlKey ? PINCH_GAIN : 1;
    const doublings = (-event.deltaY * gain) / WHEEL_PER_DOUBLING[event.deltaMode];
    session.send({ type: "zoom", doublings: Math.max(-1, Math.min(doublings, 1)), at: pixelOf(event) });
  }
  canvas.addEventListener("wheel", turn, { passive: false });
}
