/** Gives each button with a `data-action` its icon, label and behaviour, and keeps it true to the state. */

import { element, make } from "./dom.js";
import { icon } from "./icons.js";
import { keyName } from "./keys.js";
import { canvas } from "./stage.js";

/** @import { Action, Actions } from "./actions.js" */
/** @import { Session } from "./session.js" */

/**
 * @param {HTMLButtonElement} button
 * @param {Action} action
 */
function dress(button, action) {
  const key = action.keys && keyName(action.keys[0]);
  button.title = key ? `${action.label} (${key})` : action.label;
  const hasOwnText = button.matches(".text, .chip, .link, #state") || button.hasChildNodes();
  if (hasOwnText) return;
  button.ariaLabel = action.label;
  if (action.icon) button.append(icon(action.icon));
  if (button.matches(".worded, .item")) button.append(make("span", "", action.label));
  if (button.matches(".item") && key) button.append(make("kbd", "", key));
}

/**
 * @param {Session} session
 * @param {Actions} actions
 */
export function startButtons(session, actions) {
  for (const button of document.querySelectorAll("button")) {
    const action = actions[button.dataset.action ?? ""];
    if (!action) continue;
    dress(button, action);
    const { run, enabled, pressed } = action;
    button.addEventListener("click", (event) => {
      // After a click by mouse, Space should play, and not press the same button again.
      if (event.detail > 0) canvas.focus();
      if (!enabled || enabled(session.state)) run?.();
    });
    // Unlike `disabled`, this leaves the focus on a button that has just run out of things to undo.
    if (enabled) session.onState((state) => (button.ariaDisabled = String(!enabled(state))));
    if (pressed) session.onState((state) => (button.ariaPressed = String(Boolean(pressed(state)))));
  }

  const play = element("play");
  session.onState(({ playing }) => {
    const label = playing ? "Pause" : "Play";
    if (play.ariaLabel === label) return;
    play.ariaLabel = label;
    play.replaceChildren(icon(playing ? "pause" : "play"));
  });
}
