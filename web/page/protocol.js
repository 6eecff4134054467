/**
 * What the page and the library's `Editor` say to each other. `src/editor/` is the other side.
 *
 * The page sends a {@link Request} and gets a {@link Reply}, one at a time: after any input, and once
 * an animation frame while `state.busy`. A reply never waits for the engine, because whatever can
 * take long is a *job* that runs elsewhere. The page speaks in pixels of the frame. Cells and
 * generations have no bound, so they are decimal strings, which only the library computes with.
 *
 * Both travel as a *packet*: the length of a JSON text as 4 little-endian bytes, that text, and then
 * the `data` of each command or event in turn. In the JSON, `data` is the length.
 *
 * ## Served by `lifejump edit`
 *
 * `POST exchange`, relative to the page, takes one packet of at most 256 MiB and answers with
 * another, deflated. The server has one editor, so a reload or a new tab finds the work and its history.
 *
 * ## As WebAssembly
 *
 * A worker hears no message while it computes, so there are two, each with its own instance of the
 * module that `web/wasm/` builds. One has the `Editor`: the pattern, the history and the camera.
 * The other has the `Engine`, which runs the jobs and holds nothing that cannot be made again.
 *
 *     class Editor {
 *       constructor()
 *       exchange(request: Uint8Array): Uint8Array   // packets
 *       takeJob(): Uint8Array | undefined           // for `Engine.run`; ask only while that is idle
 *       report(report: Uint8Array): void            // whatever `Engine.run` reported
 *       wantsJob(): boolean                         // whether the job that was taken last still matters
 *       engineLost(): void                          // the engine's worker has been replaced
 *     }
 *     class Engine {
 *       constructor()
 *       run(job: Uint8Array, report: (report: Uint8Array) => void): void
 *     }
 *
 * Call `takeJob` after each `exchange` and each `run`, if the engine is idle. If `run` throws, which
 * it does when memory runs out, or goes on for 100 ms after `wantsJob` has turned false, terminate
 * its worker and call `engineLost`. Only the memo is lost, and a job that was wanted gives an error.
 *
 * @module
 */

/**
 * @typedef {object} Request
 * @property {View} view
 * @property {number} seen The `serial` of the frame that the page shows, or 0.
 * @property {Command[]} commands Carried out in order. One that fails gives a `message`, and changes nothing.
 *   While a job reads a pattern or advances the selection, all but `cancel`, `pan` and `zoom` wait for it.
 */

/**
 * @typedef {object} View
 * @property {number} width In pixels, from 1 to 8192.
 * @property {number} height
 * @property {"light" | "dark"} theme
 * @property {boolean} grid Whether large cells have lines between them.
 */

/**
 * @typedef {object} Reply
 * @property {State} state
 * @property {EditorEvent[]} events Each is sent once.
 */

/** @typedef {FileCommand | TimeCommand | CameraCommand | PointerCommand | EditCommand | AnalysisCommand} Command */

/**
 * Whatever replaces the pattern can be undone.
 *
 * - `open`: a file in any format, a forum post, an apgcode, or a rule file, which becomes the rule.
 *   `name` is the file's. It fits the view, and obeys a script.
 * - `open_link`: `fragment` is `location.hash`.
 * - `list_examples` gives `examples`, and `open_example` takes an `id` from there.
 * - `new`: no cells, under the same rule.
 * - `export` gives a `file` of the pattern, the selection if `selection`, or for `png` and `gif` the view. A
 *   GIF has `frames` steps, 60 unless given.
 * - `link` gives a `link`.
 * - `store` gives `stored`, which `restore` takes in this and every later release.
 * - `save` writes the server's FILE, and gives `saved`. If something could be lost, such as a change on disk,
 *   it gives `not_saved` instead, unless `overwrite`.
 *
 * @typedef {{type: "open", data: Uint8Array, name?: string}
 *   | {type: "open_link", fragment: string}
 *   | {type: "list_examples"}
 *   | {type: "open_example", id: string}
 *   | {type: "new"}
 *   | {type: "export", format: ExportFormat, selection?: boolean, frames?: number}
 *   | {type: "link"}
 *   | {type: "store"}
 *   | {type: "restore", data: Uint8Array}
 *   | {type: "save", overwrite?: boolean}} FileCommand
 */

/** @typedef {"rle" | "mc" | "cells" | "life105" | "life106" | "mcell" | "text" | "apgcode" | "png" | "gif"} ExportFormat */

/**
 * A count is text as the user typed it: `1000`, `2^100`, `1e9`.
 *
 * - `pause` stops at the generation that shows. `cancel` also drops every other job.
 * - `step` and `step_back` go by `count`, or else by the step.
 * - `reset` goes back to the pattern as it was last opened or edited.
 * - `go_to`: a leading `+` or `-` counts from the generation that shows.
 * - `scale_step` makes the step the next power of `base` above or below it.
 * - `set_rate`: the most steps a second, from 0.1 to 60.
 * - `set_accelerating`: whether the step doubles by itself while it plays.
 *
 * @typedef {{type: "play" | "pause" | "cancel" | "reset"}
 *   | {type: "step" | "step_back", count?: string}
 *   | {type: "go_to", generation: string}
 *   | {type: "set_step", count: string}
 *   | {type: "scale_step", base: number, up: boolean}
 *   | {type: "set_rate", rate: number}
 *   | {type: "set_accelerating", on: boolean}} TimeCommand
 */

/**
 * - `pan` moves the camera right and down by whole pixels, and ends following.
 * - `zoom` goes in by `doublings`, or out if that is negative, about the pixel `at` or the middle.
 *   Fractions add up.
 * - `fit` shows all of the pattern, or of the selection if `selection`.
 * - `look_at`: `cell` is text such as `-5, 10^30`.
 *
 * @typedef {{type: "pan", dx: number, dy: number}
 *   | {type: "zoom", doublings: number, at?: Pixel}
 *   | {type: "fit", selection?: boolean}
 *   | {type: "set_following", on: boolean}
 *   | {type: "look_at", cell: string}} CameraCommand
 */

/**
 * The *pointer* is a cell. `point` puts it under a pixel, or with no `at` takes it away. `nudge` moves
 * it by cells (by pixels when zoomed out), from the middle if there is none, and keeps it in view.
 * Moving it between `press` and `release` drags, and the whole drag is one step of the history.
 *
 * - `draw` gives cells `state`, or 0 if the first one already has that. `erase` gives them 0.
 * - `select` drags out a selection, or moves the one that it starts in. A click selects nothing.
 * - While cells *float*, they follow the pointer, and with any tool `release` puts them down.
 * - `abort` takes back the drag, as when a second finger lands.
 *
 * @typedef {{type: "point", at?: Pixel}
 *   | {type: "nudge", dx: number, dy: number}
 *   | {type: "press", tool: "draw" | "erase" | "select", state?: number}
 *   | {type: "release" | "abort"}} PointerCommand
 */

/**
 * - `copy` gives `copied`, with the RLE of the selection, or of the pattern if there is none. `cut` also
 *   clears the selection's cells, as `clear` does. `crop` clears all others.
 * - `paste` makes `data` float, or without it what was last copied. It opens `data` instead if the document
 *   is blank, or if its rule is another. `place` puts floating cells down, `open_floating`
 *   opens them in place of the pattern, and `deselect` drops them, or else the selection.
 * - `turn`, `flip` and `move` act on the floating cells, or else the selection, or else the pattern.
 *   A turn is a quarter, or under a hexagonal rule a sixth. `move` counts in cells.
 * - `fill` makes the selection a soup. `density` is from 0 to 1, and `seed` any 32-bit number.
 * - `set_rule` centres the pattern if it lies outside the rule's bounded grid.
 * - `describe`, many times in a row, is one step of the history.
 * - `advance_selection` runs its cells alone, by `count` or else by the step.
 *
 * @typedef {{type: "undo" | "redo" | "select_all" | "deselect" | "copy" | "cut" | "clear" | "crop"}
 *   | {type: "paste", data?: Uint8Array}
 *   | {type: "place" | "open_floating"}
 *   | {type: "turn", clockwise: boolean}
 *   | {type: "flip", axis: "x" | "y"}
 *   | {type: "move", dx: number, dy: number}
 *   | {type: "fill", density: number, state?: number, seed: number}
 *   | {type: "advance_selection", count?: string}
 *   | {type: "set_rule", rule: string}
 *   | {type: "describe", name: string, comments: string}} EditCommand
 */

/**
 * - `identify` gives `identified`, for the selection or else the pattern.
 * - `set_charting` turns `state.chart` on or off. It holds the generations that have shown, and an idle
 *   engine fills it after a jump or an edit.
 * - `chart` fills it with evenly spaced ones, from the start to `generation`: by default the one that shows,
 *   or at the start 1000 later.
 *
 * @typedef {{type: "identify"}
 *   | {type: "set_charting", on: boolean}
 *   | {type: "chart", generation?: string}} AnalysisCommand
 */

/**
 * - `frame` comes when the picture differs from the one `seen`. `data` has a byte for each pixel, row by row,
 *   which indexes `palette`. Index 0 is the background. Floating cells are in it, and outlines are not.
 * - `copied`: `text` is empty if the RLE is over 16 MiB. `paste` without `data` still has the cells.
 * - `link`: `fragment` starts with `#`, and goes after the address of either build.
 * - `identified`: `summary` is a line, and `facts` are pairs of a label and a value.
 *
 * @typedef {{type: "frame", serial: number, width: number, height: number, palette: Color[], data: Uint8Array}
 *   | {type: "message", level: "note" | "error", text: string}
 *   | {type: "examples", examples: Example[]}
 *   | {type: "copied", text: string}
 *   | {type: "link", fragment: string}
 *   | {type: "file", name: string, mime: string, data: Uint8Array}
 *   | {type: "stored", revision: number, data: Uint8Array}
 *   | {type: "identified", summary: string, facts: [string, string][]}
 *   | {type: "not_saved", risks: string[]}
 *   | {type: "saved"}} EditorEvent
 */

/**
 * @typedef {object} State
 * @property {boolean} busy Whether the next reply may differ with no command.
 * @property {number} revision 0 until something is opened or edited. It grows when there is new work to `store`.
 * @property {number} document A new number for each pattern that is opened or restored. Undo brings back the old one.
 * @property {boolean} edited Whether the document has been changed, other than by running it. `store` keeps this.
 * @property {string} name Or empty. Like the comments and every other string, it is text and never markup.
 * @property {string} comments Lines.
 * @property {string} rule
 * @property {boolean} hexagonal
 * @property {Color[]} colors One for each state, in the view's theme.
 * @property {string} generation
 * @property {string} start The generation that `reset` goes to.
 * @property {string} population
 * @property {Outlined | null} bounds
 * @property {boolean} playing
 * @property {string} step
 * @property {number} rate
 * @property {boolean} accelerating
 * @property {Job | null} job One that has run long enough to show.
 * @property {boolean} following
 * @property {number} zoom A cell is 2^this pixels wide. It may be as low as -131072.
 * @property {Cell} centre
 * @property {Pointer | null} pointer
 * @property {Outlined | null} selection
 * @property {Outlined | null} floating
 * @property {string | null} undo What `undo` would take back, such as "draw" or "run".
 * @property {string | null} redo
 * @property {Chart | null} chart
 * @property {ServedFile | null} file The FILE of `lifejump edit`.
 */

/**
 * @typedef {object} Job
 * @property {string} label Such as "Going to generation 1000000".
 * @property {string | null} generation How far it has got.
 * @property {number | null} fraction From 0 to 1, if that is known.
 */

/**
 * @typedef {object} Pointer
 * @property {string} x
 * @property {string} y
 * @property {number} state
 * @property {Pixel[]} outline
 * @property {boolean} inSelection
 * @property {string | null} object The name or apgcode of the object there, once it is known.
 */

/**
 * @typedef {object} Chart
 * @property {[number, number][]} points Generation and population, each from 0 to 1.
 * @property {string} first The generation at 0.
 * @property {string} last The generation at 1.
 * @property {string} most The population at 1. At 0 it is 0.
 */

/**
 * @typedef {object} ServedFile
 * @property {string} name
 * @property {string} key The same for the same path in every run, to keep stored work apart.
 * @property {boolean} unsaved
 */

/** @typedef {{id: string, name: string, description: string}} Example */
/** @typedef {[number, number]} Pixel From the frame's top-left corner. It may lie outside, and have a fraction. */
/** @typedef {[number, number, number]} Color Red, green and blue, from 0 to 255. */
/** @typedef {{x: string, y: string}} Cell */
/** @typedef {Cell & {width: string, height: string}} Area */
/** @typedef {Area & {outline: Pixel[]}} Outlined The polygon is cut off beyond the frame, and may be empty. */

const LENGTH_BYTES = 4;

/**
 * @param {Request} request
 * @returns {Uint8Array<ArrayBuffer>} Its packet.
 */
export function pack(request) {
  /** @type {Uint8Array[]} */
  const attached = [];
  const json = JSON.stringify(request, (_key, /** @type {unknown} */ value) => {
    if (!(value instanceof Uint8Array)) return value;
    attached.push(value);
    return value.length;
  });
  const text = new TextEncoder().encode(json);
  const parts = [text, ...attached];
  const packet = new Uint8Array(parts.reduce((sum, part) => sum + part.length, LENGTH_BYTES));
  new DataView(packet.buffer).setUint32(0, text.length, true);
  let at = LENGTH_BYTES;
  for (const part of parts) {
    packet.set(part, at);
    at += part.length;
  }
  return packet;
}

/**
 * @param {Uint8Array} packet
 * @returns {Reply} Its `data` are views of the packet.
 */
export function unpack(packet) {
  let at = LENGTH_BYTES + new DataView(packet.buffer, packet.byteOffset).getUint32(0, true);
  const json = new TextDecoder().decode(packet.subarray(LENGTH_BYTES, at));
  return JSON.parse(json, (key, /** @type {unknown} */ value) => {
    if (key !== "data" || typeof value !== "number") return value;
    at += value;
    return packet.subarray(at - value, at);
  });
}
