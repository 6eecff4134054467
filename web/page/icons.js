/** The icons, as paths in a square of 24. */

const PATHS = {
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M7 7l10 10M17 7L7 17",
  pan: "M12 3v18M3 12h18M9.5 5.5L12 3l2.5 2.5M9.5 18.5L12 21l2.5-2.5M5.5 9.5L3 12l2.5 2.5M18.5 9.5L21 12l-2.5 2.5",
  draw: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  erase: "M9 19l-5-5L14 4l7 7-8 8zM8.5 9.5l7 7M13 19h7",
  select: "M4 7V4h3M17 4h3v3M20 17v3h-3M7 20H4v-3M11 4h2M11 20h2M4 11v2M20 11v2",
  undo: "M8 5L4 9l4 4M4 9h10.5a5 5 0 010 10H10",
  redo: "M16 5l4 4-4 4M20 9H9.5a5 5 0 000 10H14",
  play: "M8 5.5v13l11-6.5z",
  pause: "M7 6h3v12H7zM14 6h3v12h-3z",
  step: "M7 6v12l8-6zM18 6v12",
  back: "M17 6v12l-8-6zM6 6v12",
  reset: "M4.5 4.5v5h5M4.8 9.5A7.7 7.7 0 114.6 14",
  goTo: "M3 12h13M11 7l5 5-5 5M20 5v14",
  minus: "M7 12h10",
  plus: "M7 12h10M12 7v10",
  zoomIn: "M4 10.5a6.5 6.5 0 1013 0 6.5 6.5 0 10-13 0M15.5 15.5L20 20M8 10.5h5M10.5 8v5",
  zoomOut: "M4 10.5a6.5 6.5 0 1013 0 6.5 6.5 0 10-13 0M15.5 15.5L20 20M8 10.5h5",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M10 10h4v4h-4z",
  follow: "M5.5 12a6.5 6.5 0 1013 0 6.5 6.5 0 10-13 0M12 2.5V8M12 16v5.5M2.5 12H8M16 12h5.5",
  lookAt: "M12 21c-4-4.5-6.5-7.5-6.5-11a6.5 6.5 0 0113 0c0 3.5-2.5 6.5-6.5 11zM10 10a2 2 0 104 0 2 2 0 10-4 0",
  new: "M6 3h8l5 5v13H6zM14 3v5h5",
  open: "M3 5h6.5l2 3H21v11H3z",
  save: "M12 4v11M8 11l4 4 4-4M4 16v4h16v-4",
  share: "M12 15V3.5M8 7l4-4 4 4M8 11H5v9h14v-9h-3",
  link: "M9.5 14.5l5-5M11 7l1.5-1.5a4.2 4.2 0 016 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 01-6-6L7 11",
  edit: "M14 4h6v6M20 4l-9 9M10 6H4v14h14v-6",
  identify: "M3.5 3.5h8l9 9-8 8-9-9zM8 8h.1",
  chart: "M4 4v16h16M7.5 15l4-6 3.5 4 5-7",
  about: "M3.5 12a8.5 8.5 0 1017 0 8.5 8.5 0 10-17 0M12 11v5M12 8h.01",
  rule: "M4 8h9M17 8h3M4 16h3M11 16h9M13 8a2 2 0 104 0 2 2 0 10-4 0M7 16a2 2 0 104 0 2 2 0 10-4 0",
  copy: "M9 9h11v11H9zM5.5 15H4V4h11v1.5",
  cut: "M4 17.5a2.5 2.5 0 105 0 2.5 2.5 0 10-5 0M15 17.5a2.5 2.5 0 105 0 2.5 2.5 0 10-5 0M8 15.5L17 4M16 15.5L7 4",
  paste: "M9 3h6v4H9zM9 5H5v16h14V5h-4",
  clear: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  crop: "M7 3v14h14M3 7h14v14",
  turn: "M4 12h9v8H4zM9 5h3a6 6 0 016 6v2M15 10.5l3 3 3-3",
  flipX: "M12 3v18M8.5 7v10H3zM15.5 7v10H21z",
  flipY: "M3 12h18M7 8.5h10V3zM7 15.5h10V21z",
  fill: "M4 4h16v16H4zM8.5 8.5h.1M15.5 8.5h.1M12 12h.1M8.5 15.5h.1M15.5 15.5h.1",
  advance: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M10 8.5v7l5.5-3.5z",
  grid: "M4 9h16M4 15h16M9 4v16M15 4v16",
  theme: "M20 14.5A8.3 8.3 0 119.5 4 7.5 7.5 0 0020 14.5z",
  keys: "M3 6h18v12H3zM7 10h.1M12 10h.1M17 10h.1M8 14.5h8",
};

/** @typedef {keyof typeof PATHS} IconName */

const SVG = "http://www.w3.org/2000/svg";

/** @param {IconName} name */
export function icon(name) {
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", PATHS[name]);
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.append(path);
  return svg;
}
