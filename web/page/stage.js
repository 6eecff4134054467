/** Shows frames, and the outlines over them. */

import { element, typed } from "./dom.js";

/** @import { Color, Pixel } from "./protocol.js" */
/** @import { Session } from "./session.js" */

const LARGEST_SIDE = 8192;

export const canvas = typed("cells", HTMLCanvasElement);
const outlines = typed("outlines", SVGSVGElement);

/** A frame's pixel is a whole number of the screen's, and as near to a CSS pixel as that allows. */
function pixelSize() {
  return Math.max(1, Math.round(devicePixelRatio)) / devicePixelRatio;
}

/** The size of the frame that covers the stage. */
export function frameSize() {
  const { width, height } = element("stage").getBoundingClientRect();
  const pixels = (/** @type {number} */ side) => Math.max(1, Math.min(Math.ceil(side / pixelSize()), LARGEST_SIDE));
  return { width: pixels(width), height: pixels(height) };
}

/**
 * @param {MouseEvent} event
 * @returns {Pixel}
 */
export function pixelOf(event) {
  const { left, top } = canvas.getBoundingClientRect();
  return [(event.clientX - left) / pixelSize(), (event.clientY - top) / pixelSize()];
}

/**
 * @param {Uint8Array} indices
 * @param {Color[]} palette
 * @param {ImageData} image
 */
function paint(indices, palette, image) {
  const colors = new Uint32Array(256);
  new Uint8Array(colors.buffer).set(palette.flatMap((color) => [...color, 255]));
  const pixels = new Uint32Array(image.data.buffer);
  for (let at = 0; at < pixels.length; at++) pixels[at] = colors[indices[at]];
}

/**
 * @param {string} id
 * @param {Pixel[]} corners
 */
function outline(id, corners = []) {
  typed(id, SVGPolygonElement).setAttribute("points", corners.join(" "));
}

/**
 * @param {Session} session
 * @param {() => boolean} marksPointer Whether the pointer's cell gets an outline.
 */
export function startStage(session, marksPointer) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  let image = new ImageData(1, 1);

  session.on("frame", ({ width, height, palette, data }) => {
    if (image.width !== width || image.height !== height) {
      image = new ImageData(width, height);
      canvas.width = width;
      canvas.height = height;
      outlines.setAttribute("viewBox", `0 0 ${width} ${height}`);
      for (const { style } of [canvas, outlines]) {
        style.width = `${width * pixelSize()}px`;
        style.height = `${height * pixelSize()}px`;
      }
    }
    paint(data, palette, image);
    context.putImageData(image, 0, 0);
  });

  session.onState(({ selection, floating, pointer }) => {
    outline("selection-outline", selection?.outline);
    outline("floating-outline", floating?.outline);
    outline("pointer-outline", marksPointer() && !floating ? pointer?.outline : []);
  });

  new ResizeObserver(() => session.setView(frameSize())).observe(element("stage"));
}
