/** Everything that a button or a key can do, with its label, icon and keys. The list of keys is made from this. */

import { appearance, choose } from "./appearance.js";
import { ask, closeDialogs } from "./dialogs.js";
import { dialog, element, input } from "./dom.js";
import { dismissErrors } from "./messages.js";
import { open, pasteFromClipboard } from "./opening.js";
import { faster, slower } from "./speed.js";

/** @import { IconName } from "./icons.js" */
/** @import { Command, State } from "./protocol.js" */
/** @import { Session } from "./session.js" */
/** @import { Tool, Tools } from "./tools.js" */

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {IconName} [icon]
 * @property {string[]} [keys] Values of `KeyboardEvent.key`, after `Ctrl+` and then `Shift+`. Ctrl stands for ⌘ too.
 * @property {() => void} [run] None if the button opens a popover.
 * @property {(state: State) => unknown} [enabled]
 * @property {(state: State) => unknown} [pressed]
 */

/** @typedef {Record<string, Action>} Actions */

const RULES = {
  Life: "B3/S23",
  HighLife: "B36/S23",
  "Day & Night": "B3678/S34678",
  Seeds: "B2/S",
  tlife: "B3/S2-i34q",
  "Star Wars": "345/2/4",
  LifeHistory: "LifeHistory",
  Hexagonal: "B2/S34H",
  "Life on a torus": "B3/S23:T100,100",
};

/**
 * @param {Session} session
 * @param {...Command} commands
 */
function sends(session, ...commands) {
  return () => session.send(...commands);
}

/**
 * @param {Session} session
 * @returns {Actions}
 */
function timeActions(session) {
  const hint = "Such as 5000, 1e12 or 2^100. With a sign, +500 or -1, it counts from here.";
  const goTo = () =>
    ask({ title: "Go to generation", verb: "Go", hint }, (generation) => session.send({ type: "go_to", generation }));
  const afterStart = (/** @type {State} */ state) => state.generation !== state.start;
  return {
    play: {
      label: "Play or pause",
      icon: "play",
      keys: [" "],
      run: () => session.send({ type: session.state.playing ? "pause" : "play" }),
    },
    step: { label: "Step", icon: "step", keys: ["n", "."], run: sends(session, { type: "step" }) },
    back: {
      label: "Step back",
      icon: "back",
      keys: ["b", ","],
      run: sends(session, { type: "step_back" }),
      enabled: afterStart,
    },
    reset: {
      label: "Reset",
      icon: "reset",
      keys: ["r", "Home"],
      run: sends(session, { type: "reset" }),
      enabled: afterStart,
    },
    goTo: { label: "Go to generation…", icon: "goTo", keys: ["g"], run: goTo },
    faster: { label: "Faster", icon: "plus", keys: ["]"], run: () => session.send(faster(session.state)) },
    slower: { label: "Slower", icon: "minus", keys: ["["], run: () => session.send(slower(session.state)) },
    longer: {
      label: "Step: next power of 10",
      keys: ["}"],
      run: sends(session, { type: "scale_step", base: 10, up: true }),
    },
    shorter: {
      label: "Step: previous power of 10",
      keys: ["{"],
      run: sends(session, { type: "scale_step", base: 10, up: false }),
    },
    accelerate: {
      label: "Double the step by itself",
      keys: ["a"],
      run: () => session.send({ type: "set_accelerating", on: !session.state.accelerating }),
    },
    speed: { label: "Speed" },
    cancel: { label: "Cancel", run: sends(session, { type: "cancel" }) },
    escape: { label: "Cancel, or deselect", keys: ["Escape"], run: () => escape(session) },
  };
}

/** @param {Session} session */
function escape(session) {
  if (session.state.job) session.send({ type: "cancel" });
  else if (!dismissErrors()) session.send({ type: "abort" }, { type: "deselect" });
}

/**
 * @param {Session} session
 * @returns {Actions}
 */
function viewActions(session) {
  const zoom = (/** @type {number} */ doublings) => sends(session, { type: "zoom", doublings });
  const hint = "A cell as x, y. Such as 0, 0 or -1e9, 2^30+5.";
  const lookAt = () =>
    ask({ title: "Centre on a cell", verb: "Centre", hint }, (cell) => session.send({ type: "look_at", cell }));
  return {
    zoomIn: { label: "Zoom in", icon: "zoomIn", keys: ["+", "="], run: zoom(1) },
    zoomOut: { label: "Zoom out", icon: "zoomOut", keys: ["-"], run: zoom(-1) },
    farIn: { label: "Zoom in by 256", keys: [">"], run: zoom(8) },
    farOut: { label: "Zoom out by 256", keys: ["<"], run: zoom(-8) },
    fit: { label: "Fit the pattern", icon: "fit", keys: ["f"], run: sends(session, { type: "fit" }) },
    fitSelection: {
      label: "Fit the selection",
      keys: ["z"],
      run: sends(session, { type: "fit", selection: true }),
      enabled: (state) => state.selection,
    },
    follow: {
      label: "Follow the pattern",
      icon: "follow",
      keys: ["Shift+f"],
      run: () => session.send({ type: "set_following", on: !session.state.following }),
      pressed: (state) => state.following,
    },
    lookAt: { label: "Centre on a cell…", icon: "lookAt", keys: ["c"], run: lookAt },
    grid: {
      label: "Grid lines",
      icon: "grid",
      keys: ["l"],
      run: () => choose(session, "grid", appearance().grid ? "off" : "on"),
      pressed: () => appearance().grid,
    },
    theme: {
      label: "Dark theme",
      icon: "theme",
      keys: ["Shift+d"],
      run: () => choose(session, "theme", appearance().theme === "dark" ? "light" : "dark"),
      pressed: () => appearance().theme === "dark",
    },
    keys: { label: "Keys", icon: "keys", keys: ["?"], run: () => dialog("keys").showModal() },
    edit: { label: "Open in the editor", icon: "edit", run: sends(session, { type: "link" }) },
  };
}

/**
 * @param {Session} session
 * @param {Tools} tools
 * @returns {Actions}
 */
function toolActions(session, tools) {
  const tool = (/** @type {Tool} */ name) => ({
    icon: name,
    run: () => tools.take(name),
    pressed: () => tools.current === name,
  });
  const question = {
    title: "Rule",
    verb: "Change",
    hint: "Any rule that Golly runs. For a rule table, open its .rule file.",
    suggestions: RULES,
  };
  const rule = () =>
    ask({ ...question, value: session.state.rule }, (answer) => session.send({ type: "set_rule", rule: answer }));
  return {
    pan: { label: "Pan", keys: ["h"], ...tool("pan") },
    draw: { label: "Draw", keys: ["d"], ...tool("draw") },
    erase: { label: "Erase", keys: ["e"], ...tool("erase") },
    select: { label: "Select", keys: ["s"], ...tool("select") },
    states: { label: "State to draw" },
    undo: {
      label: "Undo",
      icon: "undo",
      keys: ["Ctrl+z"],
      run: sends(session, { type: "undo" }),
      enabled: (state) => state.undo,
    },
    redo: {
      label: "Redo",
      icon: "redo",
      keys: ["Ctrl+Shift+z", "Ctrl+y"],
      run: sends(session, { type: "redo" }),
      enabled: (state) => state.redo,
    },
    rule: { label: "Change the rule…", icon: "rule", keys: ["u"], run: rule },
  };
}

/**
 * @param {Session} session
 * @param {Tools} tools
 * @returns {Actions}
 */
function selectionActions(session, tools) {
  const selected = (/** @type {State} */ state) => state.selection;
  let percent = "50";
  const fillWith = (/** @type {string} */ answer) => {
    percent = answer;
    const seed = Math.floor(Math.random() * 2 ** 32);
    session.send({ type: "fill", density: parseFloat(answer) / 100, state: tools.drawn, seed });
  };
  const question = {
    title: "Fill at random",
    verb: "Fill",
    hint: "The percentage of live cells.",
    pattern: String.raw`\s*(100|\d\d?(\.\d+)?)\s*%?\s*`,
  };
  return {
    selectAll: { label: "Select all", icon: "select", keys: ["Ctrl+a"], run: sends(session, { type: "select_all" }) },
    deselect: { label: "Deselect", icon: "close", run: sends(session, { type: "deselect" }) },
    copy: { label: "Copy", icon: "copy", keys: ["Ctrl+c"], run: sends(session, { type: "copy" }) },
    cut: { label: "Cut", icon: "cut", keys: ["Ctrl+x"], run: sends(session, { type: "cut" }), enabled: selected },
    paste: { label: "Paste", icon: "paste", keys: ["Ctrl+v"], run: () => pasteFromClipboard(session) },
    place: { label: "Place", run: sends(session, { type: "place" }) },
    openFloating: {
      label: "Open the paste instead",
      keys: ["Shift+o"],
      run: sends(session, { type: "open_floating" }),
      enabled: (state) => state.floating,
    },
    clear: {
      label: "Clear",
      icon: "clear",
      keys: ["Delete", "Backspace"],
      run: sends(session, { type: "clear" }),
      enabled: selected,
    },
    crop: {
      label: "Clear outside",
      icon: "crop",
      keys: ["Shift+Delete"],
      run: sends(session, { type: "crop" }),
      enabled: selected,
    },
    turn: {
      label: "Turn clockwise",
      icon: "turn",
      keys: ["t"],
      run: sends(session, { type: "turn", clockwise: true }),
    },
    turnBack: {
      label: "Turn anticlockwise",
      keys: ["Shift+t"],
      run: sends(session, { type: "turn", clockwise: false }),
    },
    flipX: {
      label: "Flip left to right",
      icon: "flipX",
      keys: ["x"],
      run: sends(session, { type: "flip", axis: "x" }),
    },
    flipY: {
      label: "Flip top to bottom",
      icon: "flipY",
      keys: ["y"],
      run: sends(session, { type: "flip", axis: "y" }),
    },
    fill: {
      label: "Fill at random…",
      icon: "fill",
      keys: ["Shift+r"],
      run: () => ask({ ...question, value: percent }, fillWith),
      enabled: selected,
    },
    advance: {
      label: "Step only the selection",
      icon: "advance",
      keys: ["Shift+n"],
      run: sends(session, { type: "advance_selection" }),
      enabled: selected,
    },
  };
}

/**
 * @param {Session} session
 * @returns {Actions}
 */
function patternActions(session) {
  const closesAndSends = (/** @type {Command} */ command) => () => {
    closeDialogs();
    session.send(command);
  };
  const share = () => dialog("share").showModal();
  const about = () => {
    element("about").toggleAttribute("hidden");
    session.send();
  };
  const chart = () => session.send(session.state.chart ? { type: "set_charting", on: false } : { type: "chart" });
  return {
    menu: { label: "Menu", icon: "menu" },
    new: { label: "New", icon: "new", run: () => open(session, { type: "new" }) },
    open: { label: "Open", icon: "open", keys: ["o"], run: () => dialog("open").showModal() },
    pick: { label: "Choose a file…", keys: ["Ctrl+o"], run: () => input("picker").click() },
    save: {
      label: "Save",
      icon: "save",
      keys: ["Ctrl+s"],
      run: session.state.file ? sends(session, { type: "save" }) : share,
    },
    share: { label: "Share", icon: "share", keys: ["Shift+s"], run: share },
    copyLink: { label: "Copy link", icon: "link", keys: ["Shift+l"], run: closesAndSends({ type: "link" }) },
    copyRle: { label: "Copy RLE", icon: "copy", run: closesAndSends({ type: "copy" }) },
    png: { label: "PNG", run: closesAndSends({ type: "export", format: "png" }) },
    identify: { label: "Identify", icon: "identify", keys: ["i"], run: sends(session, { type: "identify" }) },
    chart: { label: "Chart", icon: "chart", keys: ["p"], run: chart, pressed: (state) => state.chart },
    about: { label: "Name and comments", icon: "about", keys: ["Shift+i"], run: about },
  };
}

/**
 * @param {Session} session
 * @param {Tools} tools
 * @returns {Record<string, Actions>} By their headings in the list of keys.
 */
export function actionGroups(session, tools) {
  const watching = { Time: timeActions(session), View: viewActions(session) };
  if (tools.locked) return watching;
  return {
    ...watching,
    Tools: toolActions(session, tools),
    Selection: selectionActions(session, tools),
    Pattern: patternActions(session),
  };
}
