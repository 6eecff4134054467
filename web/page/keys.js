/** The keys of the actions, and their list. */

import { definitions, element, isTyping, make } from "./dom.js";

/** @import { Actions } from "./actions.js" */

const APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** @type {[string, string][]} What `arrows.js` and `gestures.js` do. */
const MOVING = [
  ["Pan, or move a tool's pointer", "Arrows"],
  ["Pan further, or drag", "Shift+Arrows"],
  ["Click at the pointer", "Enter"],
  ["Move the selection", "Ctrl+Arrows"],
  ["Draw in that state", "1 to 9"],
  ["Select with any tool", "Shift+drag"],
  ["Pan with any tool", "right button"],
  ["Zoom", "wheel, pinch"],
];

/**
 * @param {string} key As an action has it.
 * @returns {string} As the user reads it.
 */
export function keyName(key) {
  const name = key === " " ? "Space" : key.replace(/(?<=^|\+)[a-z]$/, (letter) => letter.toUpperCase());
  return APPLE ? name.replace("Ctrl", "⌘") : name;
}

/**
 * @param {KeyboardEvent} event
 * @returns {string} As an action has it.
 */
function keyOf(event) {
  // On many keyboards, brackets need AltGr, which Windows reports as Ctrl and Alt.
  const control = (event.ctrlKey || event.metaKey) && !event.altKey;
  const isLetter = /^[a-z]$/i.test(event.key);
  const isSign = event.key.length === 1 && !isLetter;
  if (event.altKey && !isSign) return "";
  const shift = event.shiftKey && !isSign;
  return `${control ? "Ctrl+" : ""}${shift ? "Shift+" : ""}${isLetter ? event.key.toLowerCase() : event.key}`;
}

/**
 * @param {string} key
 * @param {KeyboardEvent} event
 */
function belongsToBrowser(key, event) {
  if (isTyping(event)) return key !== "Ctrl+s";
  if (key === " ") return event.target instanceof HTMLButtonElement;
  if (key === "Escape") return document.querySelector(":popover-open") !== null;
  if (key === "Ctrl+c") return getSelection()?.isCollapsed === false;
  // It then sends a `paste` event, which needs no permission.
  return key === "Ctrl+v";
}

/** @param {Record<string, Actions>} groups */
function listKeys(groups) {
  const section = (/** @type {string} */ heading, /** @type {[string, string][]} */ rows) => {
    const list = make("dl", "", ...definitions(rows.map(([label, keys]) => [label, make("kbd", "", keys)])));
    return make("section", "", make("h3", "", heading), list);
  };
  for (const [heading, actions] of Object.entries(groups)) {
    const keyed = Object.values(actions).filter((action) => action.keys);
    element("key-groups").append(
      section(
        heading,
        keyed.map(({ label, keys = [] }) => [label, keys.map(keyName).join(" or ")]),
      ),
    );
  }
  element("key-groups").append(
    section(
      "On the pattern",
      MOVING.map(([label, keys]) => [label, keyName(keys)]),
    ),
  );
}

/** @param {Record<string, Actions>} groups */
export function startKeys(groups) {
  listKeys(groups);
  const actions = Object.values(groups).flatMap((group) => Object.values(group));
  document.addEventListener("keydown", (event) => {
    const key = keyOf(event);
    const action = actions.find(({ keys }) => keys?.includes(key));
    if (!action || event.defaultPrevented || belongsToBrowser(key, event)) return;
    event.preventDefault();
    // `enabled` goes by the last reply, and quick fingers are ahead of that. The editor knows better.
    action.run?.();
  });
}
