/**
 * usage: node web/benchmark.js [--bin COMMAND] [--pan FILE] [FILE@COUNT...]
 *
 * Measures the editor: the size of its download, frames a second while FILE is panned at 1920x1080, and jumps as
 * WebAssembly against one native thread. Run `web/build` and `cargo build --release` first.
 */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { launch, ROOT, serveNative, serveStatic, STATIC } from "./tests/harness.js";

/** A jump's time is the least of this many. */
const RUNS = 3;
const PAN_MS = 3000;
const DOUBLINGS_BETWEEN_PANS = 3;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    bin: { type: "string", default: join(ROOT, "target/release/lifejump") },
    pan: { type: "string", default: join(ROOT, "patterns/gosper-glider-gun.rle") },
  },
});
const defaultJumps = ["lidka.rle@10^9", "ten-cell-growth.rle@2^200"].map((jump) => join(ROOT, "patterns", jump));
const jumps = positionals.length > 0 ? positionals : defaultJumps;

function reportDownload() {
  const fetched = readdirSync(STATIC).filter((name) => !/^(LICENSE|NOTICE)/.test(name));
  const files = fetched.map((name) => readFileSync(join(STATIC, name)));
  /** @param {(file: Buffer) => Buffer} compress */
  const megabytes = (compress) => (files.reduce((sum, file) => sum + compress(file).length, 0) / 1e6).toFixed(2);
  console.log(`download: ${megabytes(gzipSync)} MB with gzip, ${megabytes(brotliCompressSync)} MB with Brotli`);
}

/**
 * Runs in the page. Presses an arrow key at each of the screen's frames, and counts the new pictures.
 *
 * @param {number} milliseconds
 */
async function framesPerSecond(milliseconds) {
  const context = document.getElementById("cells").getContext("2d");
  let frames = 0;
  context.putImageData = (...image) => {
    frames++;
    CanvasRenderingContext2D.prototype.putImageData.apply(context, image);
  };
  const start = performance.now();
  let presses = 0;
  // Four sides of a square, so that the view ends where it began.
  const sides = ["ArrowDown", "ArrowRight", "ArrowUp", "ArrowLeft"];
  const pressesOnASide = 5;
  while (performance.now() - start < milliseconds || presses % (sides.length * pressesOnASide) !== 0) {
    const key = sides[Math.floor(presses++ / pressesOnASide) % sides.length];
    document.dispatchEvent(new KeyboardEvent("keydown", { key }));
    await new Promise(requestAnimationFrame);
  }
  return (frames * 1000) / (performance.now() - start);
}

/**
 * Pans at the scale that fits the pattern, and at closer ones until the cells are large.
 *
 * @param {import("playwright-core").Browser} browser
 * @param {string} build
 * @param {string} url
 */
async function reportPanning(browser, build, url) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  page.setDefaultTimeout(0);
  await page.goto(url);
  await page.waitForSelector("body.started");
  await page.setInputFiles("#picker", options.pan);
  await page.waitForSelector("#population:not([data-exact='0']), [role=alert]");
  if (await page.isVisible("[role=alert]")) throw new Error(await page.textContent("[role=alert]"));
  const figures = [];
  for (;;) {
    await page.waitForSelector("body[data-busy=false]");
    const scale = await page.textContent("#scale");
    figures.push(`${(await page.evaluate(framesPerSecond, PAN_MS)).toFixed(0)} at ${scale}`);
    if (parseInt(scale) >= 8) break;
    for (let zoomed = 0; zoomed < DOUBLINGS_BETWEEN_PANS; zoomed++) await page.keyboard.press("+");
  }
  console.log(`panning ${basename(options.pan)}, ${build}: frames a second ${figures.join(", ")}`);
  await page.context().close();
}

/**
 * Runs in the page. Times a jump from the file's bytes to the population, once both workers have started.
 *
 * @param {string} count
 */
async function jumpInWorkers(count) {
  const { pack, unpack } = await import("./protocol.js");
  const { exchange } = await import("./transport.js");
  const view = { width: 64, height: 64, theme: "dark", grid: false };
  /** @param {...import("./page/protocol.js").Command} commands */
  async function finish(...commands) {
    for (;;) {
      const { state, events } = unpack(await exchange(pack({ view, seen: 0, commands: commands.splice(0) })));
      const failure = events.find((event) => event.level === "error");
      if (failure) return { failure: failure.text };
      if (!state.busy) return state;
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
  await finish({ type: "open_link", fragment: "#pattern=o!&generation=1" });
  const data = new Uint8Array(await (await fetch("pattern")).arrayBuffer());
  const start = performance.now();
  const { population, failure } = await finish({ type: "open", data }, { type: "go_to", generation: `+${count}` });
  return { population, failure, seconds: (performance.now() - start) / 1000 };
}

/**
 * @param {string} file
 * @param {string} count
 */
function jumpNatively(file, count) {
  const start = performance.now();
  const answer = execFileSync(options.bin, ["info", file, "-g", count, "--threads", "1", "--json", "-q"]);
  return { population: JSON.parse(answer).population, seconds: (performance.now() - start) / 1000 };
}

/**
 * A new page has neither a memo nor optimized code.
 *
 * @param {import("playwright-core").Browser} browser
 * @param {string} file
 * @param {string} count
 */
async function jumpInNewPage(browser, file, count) {
  const site = await serveStatic({ "blank.html": "", pattern: readFileSync(file) });
  const page = await browser.newPage();
  await page.goto(`${site.url}blank.html`);
  const answer = await page.evaluate(jumpInWorkers, count);
  await page.context().close();
  await site.stop();
  return answer;
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} jump
 */
async function reportJump(browser, jump) {
  const [, file, count] = /^(.+)@([^@]+)$/.exec(jump) ?? [];
  if (!file) throw new Error(`${jump} is not FILE@COUNT`);
  const name = basename(jump).padEnd(40);
  let [native, wasm] = [Infinity, Infinity];
  for (let run = 0; run < RUNS; run++) {
    const expected = jumpNatively(file, count);
    const { failure, population, seconds } = await jumpInNewPage(browser, file, count);
    if (population !== expected.population) {
      console.log(`${name} FAILED: ${failure ?? `the population is ${population}, not ${expected.population}`}`);
      process.exitCode = 1;
      return;
    }
    native = Math.min(native, expected.seconds);
    wasm = Math.min(wasm, seconds);
  }
  console.log(`${name} native ${native.toFixed(2)} s, wasm ${wasm.toFixed(2)} s, ${(wasm / native).toFixed(1)} times`);
}

reportDownload();
const browser = await launch();
try {
  for (const [build, serve] of Object.entries({ native: () => serveNative([], options.bin), wasm: serveStatic })) {
    const site = await serve();
    await reportPanning(browser, build, site.url).finally(site.stop);
  }
  for (const jump of jumps) await reportJump(browser, jump);
} finally {
  await browser.close();
}
