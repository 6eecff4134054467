/** The panels beside the pattern: its identity, its population, and its name and comments. */

import { definitions, element, input, onSubmit, setText, setValue, typed } from "./dom.js";
import { short, size } from "./numbers.js";

/** @import { Chart, State } from "./protocol.js" */
/** @import { Session } from "./session.js" */

/** @param {Session} session */
function startIdentity(session) {
  session.on("identified", ({ summary, facts }) => {
    element("identity").hidden = false;
    setText("identity-summary", summary);
    element("identity-facts").replaceChildren(...definitions(facts));
  });
  session.onState((state, before) => {
    if (state.document !== before.document) element("identity").hidden = true;
  });
}

/** @param {Chart} chart */
function showChart({ points, first, last, most }) {
  const line = points.map(([x, y]) => `${x},${1 - y}`).join(" ");
  const area = points.length > 0 ? `${points[0][0]},1 ${line} ${points[points.length - 1][0]},1` : "";
  typed("chart-line", SVGPolylineElement).setAttribute("points", line);
  typed("chart-area", SVGPolygonElement).setAttribute("points", area);
  setText("chart-most", short(most));
  setText("chart-first", short(first));
  setText("chart-last", `generation ${short(last)}`);
}

/** @param {Session} session */
function startChart(session) {
  const panel = element("chart");
  panel
    .querySelector("header button")
    ?.addEventListener("click", () => session.send({ type: "set_charting", on: false }));
  onSubmit("chart-form", () =>
    session.send({ type: "chart", generation: input("chart-until").value.trim() || undefined }),
  );
  session.onState(({ chart }) => {
    panel.hidden = !chart;
    if (chart) showChart(chart);
  });
}

/**
 * @param {State} state
 * @returns {[string, string][]} With every digit, unlike the bars.
 */
function facts({ rule, generation, population, bounds }) {
  return [
    ["Rule", rule],
    ["Generation", generation],
    ["Population", population],
    ["Size", bounds ? size(bounds) : "empty"],
    ["Top left", bounds ? `${bounds.x}, ${bounds.y}` : "none"],
  ];
}

/** @param {Session} session */
function startAbout(session) {
  const panel = element("about");
  const name = input("about-name");
  const comments = typed("about-comments", HTMLTextAreaElement);
  let shownFacts = "";
  panel.addEventListener("input", () => session.send({ type: "describe", name: name.value, comments: comments.value }));
  session.onState((state) => {
    if (panel.hidden) return;
    setValue(name, state.name);
    setValue(comments, state.comments);
    const wanted = facts(state);
    if (wanted.join() !== shownFacts) element("about-facts").replaceChildren(...definitions(wanted));
    shownFacts = wanted.join();
  });
}

/** @param {Session} session */
export function startPanels(session) {
  startIdentity(session);
  startChart(session);
  startAbout(session);
}
