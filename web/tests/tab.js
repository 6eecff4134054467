/** A tab with the editor, driven as a user would, and the functions that declare tests of it. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, serveNative, serveStatic } from "./harness.js";

export const GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";
export const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };

/** Only a test that fails waits this long. */
const PATIENCE_MS = 30_000;

const browser = await launch();
after(() => browser.close());

/**
 * Waits until `read` gives what is expected, or text that matches it.
 *
 * @param {() => unknown} read
 * @param {unknown} expected
 */
export async function eventually(read, expected) {
  const check = expected instanceof RegExp ? assert.match : assert.deepEqual;
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const actual = await read();
    try {
      return check(actual, expected);
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
    }
    await sleep(40);
  }
}

export class Tab {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string} url */
  async visit(url) {
    await this.page.goto(url);
    await this.page.waitForSelector("body.started");
    await this.idle();
  }

  async reload() {
    await this.page.reload();
    await this.page.waitForSelector("body.started");
  }

  /** Another tab of the same browser. */
  async another(url = this.page.url()) {
    const tab = new Tab(await this.page.context().newPage());
    await tab.visit(url);
    return tab;
  }

  idle() {
    return this.page.waitForSelector("body[data-busy=false]");
  }

  /** Waits until the browser has the work. */
  async stored() {
    await this.idle();
    await this.page.waitForSelector("body[data-stored=true]");
  }

  /** @param {string | RegExp} name */
  click(name) {
    return this.page.getByRole("button", { name, exact: true }).last().click();
  }

  /** @param {...string} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /**
   * @param {string} key One that asks for a value.
   * @param {string} text
   */
  async answer(key, text) {
    await this.press(key);
    await this.page.keyboard.insertText(text);
    await this.press("Enter");
  }

  /** @param {string} text */
  async open(text) {
    await this.answer("o", text);
    await this.idle();
  }

  /** @param {string} text */
  async paste(text) {
    await this.page.evaluate((it) => navigator.clipboard.writeText(it), text);
    await this.press("Control+v");
    await this.idle();
  }

  /**
   * @param {string} selector
   * @param {string | RegExp} expected
   */
  shows(selector, expected) {
    return eventually(() => this.page.textContent(selector), expected);
  }

  /** @param {() => Promise<unknown>} act Something that writes to the clipboard. */
  async copied(act) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await act();
    const read = () => this.page.evaluate(() => navigator.clipboard.readText());
    await eventually(read, /./);
    return read();
  }

  /** The cells of the selection or the pattern, as the body of an RLE. */
  async cells() {
    const rle = await this.copied(() => this.press("Control+c"));
    return rle.replace(/^[#x].*\n/gm, "").replace(/\s/g, "");
  }

  /** @param {() => Promise<unknown>} act Something that starts a download. */
  async downloaded(act) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), act()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /**
   * Where a cell is on the screen, worked out from the readouts.
   *
   * @param {number} x
   * @param {number} y
   * @returns {Promise<[number, number]>}
   */
  async placeOf(x, y) {
    await this.idle();
    const box = await this.page.locator("#cells").boundingBox();
    const probe = [box.x + 100, box.y + 100];
    await this.page.mouse.move(...probe);
    await this.idle();
    const side = parseInt(await this.page.textContent("#scale"));
    const [probeX, probeY] = (await this.page.textContent("#pointer-cell")).replaceAll("−", "-").match(/-?\d+/g);
    return [probe[0] + (x - probeX) * side, probe[1] + (y - probeY) * side];
  }

  /**
   * @param {[number, number]} from A cell.
   * @param {[number, number]} to
   */
  async drag(from, to) {
    const start = await this.placeOf(...from);
    const end = await this.placeOf(...to);
    await this.page.mouse.move(...start);
    await this.page.mouse.down();
    await this.page.mouse.move(...end, { steps: 2 });
    await this.page.mouse.up();
    await this.idle();
  }

  /** The brightness of the canvas's background, from 0 to 255. */
  background() {
    return this.page.evaluate(() => {
      const { data } = document.getElementById("cells").getContext("2d").getImageData(0, 0, 100, 100);
      const greens = data.filter((_, at) => at % 4 === 1).sort();
      return greens[greens.length / 2];
    });
  }
}

/**
 * Runs `body` on a tab in a fresh profile. An exception in the page, a breach of its security policy, or a
 * request to another machine fails the test.
 *
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(tab: Tab) => Promise<void>} body
 */
export async function inBrowser(t, options, body) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 900, height: 560 }, permissions, ...options });
  t.after(() => context.close());
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  context.on("request", (request) => request.url().includes("//127.0.0.1:") || faults.push(request.url()));
  await body(new Tab(await context.newPage()));
  assert.deepEqual(faults, []);
}

/**
 * @param {string} build
 * @param {() => Promise<import("./harness.js").Site>} serve
 */
function testsOf(build, serve) {
  /**
   * @param {string} name
   * @param {(tab: Tab, url: string) => Promise<void>} body
   * @param {import("playwright-core").BrowserContextOptions} options
   */
  return (name, body, options = {}) =>
    test(`${build}: ${name}`, async (t) => {
      const site = await serve();
      t.after(site.stop);
      await inBrowser(t, options, async (tab) => {
        await tab.visit(site.url);
        await body(tab, site.url);
      });
    });
}

export const native = testsOf("native", serveNative);
export const wasm = testsOf("wasm", serveStatic);

/** @type {typeof native} */
export function both(...declaration) {
  native(...declaration);
  wasm(...declaration);
}
