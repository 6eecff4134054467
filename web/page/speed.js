/** The speed. Going faster first shows more steps a second, and then makes each step longer. */

import { element, input, setText, setValue } from "./dom.js";
import { short } from "./numbers.js";

/** @import { Command, State } from "./protocol.js" */

const RATES = [1, 2, 4, 8, 15, 30, 60];

/**
 * @param {State} state
 * @returns {Command}
 */
export function faster(state) {
  const rate = RATES.find((it) => it > state.rate);
  return rate ? { type: "set_rate", rate } : { type: "scale_step", base: 2, up: true };
}

/**
 * @param {State} state
 * @returns {Command}
 */
export function slower(state) {
  if (state.step !== "1") return { type: "scale_step", base: 2, up: false };
  return { type: "set_rate", rate: RATES.findLast((it) => it < state.rate) ?? state.rate };
}

/** @param {import("./session.js").Session} session */
export function startSpeed(session) {
  const step = input("step");
  const rate = input("rate");
  const accelerating = input("accelerating");
  step.addEventListener("change", () => session.send({ type: "set_step", count: step.value }));
  rate.addEventListener("change", () => {
    if (rate.reportValidity()) session.send({ type: "set_rate", rate: rate.valueAsNumber });
  });
  accelerating.addEventListener("change", () => session.send({ type: "set_accelerating", on: accelerating.checked }));

  session.onState((state) => {
    setText("speed", state.step === "1" ? `${state.rate}/s` : `step ${short(state.step)}`);
    element("speed").classList.toggle("link", state.accelerating);
    setValue(step, state.step);
    setValue(rate, String(state.rate));
    if (accelerating !== document.activeElement) accelerating.checked = state.accelerating;
  });
}
