import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { serveNative } from "./harness.js";
import { both, eventually, GLIDER, inBrowser, native, wasm } from "./tab.js";

/**
 * Draws a row of cells by keys, and waits until the browser has it.
 *
 * @param {import("./tab.js").Tab} tab
 * @param {number} length
 */
async function drawRow(tab, length) {
  await tab.press("d", ...Array(4).fill("ArrowDown"));
  for (let drawn = 0; drawn < length; drawn++) await tab.press("Enter", "ArrowRight");
  await tab.stored();
}

both("work survives a reload and a closed tab, with its start", async (tab, url) => {
  await drawRow(tab, 5);
  await tab.press("n");
  await tab.shows("#population", "9");
  await tab.stored();
  await tab.reload();
  await tab.shows("#population", "9");

  const context = tab.page.context();
  await tab.page.close();
  tab.page = await context.newPage();
  await tab.visit(url);
  await tab.shows("#generation", "1");
  await tab.click("Reset");
  assert.equal(await tab.cells(), "5o!");
});

wasm("a name that is still being typed survives a reload", async (tab) => {
  await tab.open(GLIDER);
  await tab.press("Shift+I");
  await tab.page.fill("#about-name", "Mine");
  await tab.shows("#name", "Mine");
  await tab.stored();
  await tab.reload();
  await tab.shows("#name", "Mine");
});

wasm("two tabs do not overwrite each other", async (first) => {
  await drawRow(first, 2);
  const second = await first.another();
  await second.shows("#population", "2");
  await second.press("Control+a", "Delete", "Escape");
  await drawRow(second, 3);
  await first.reload();
  await second.reload();
  await first.shows("#population", "2");
  await second.shows("#population", "3");
});

native("a tab that comes back to another pattern keeps the draft of its own", async (first, url) => {
  await drawRow(first, 2);
  await first.page.goto("about:blank");
  const second = await first.another(url);
  await second.open(GLIDER);
  await second.page.close();
  await first.page.goBack();
  await first.shows("#population", "5");
  await drawRow(first, 1);
  await first.click("Open");
  await first.shows("#drafts", /edited2 cells/);
});

both("a link that is opened over unsaved work leaves it under Open", async (tab, url) => {
  await drawRow(tab, 3);
  await tab.page.goto("about:blank");
  await tab.visit(`${url}#pattern=xq4_153`);
  await tab.shows("#population", "5");
  await drawRow(tab, 1);
  await tab.reload();
  await tab.shows("#population", "6");

  await tab.page.evaluate(() => (location.hash = "pattern=xs4_33"));
  await tab.shows("#population", "4");
  await tab.stored();
  await tab.click("Open");
  await tab.click(/edited 3 cells/);
  await tab.shows("#population", "3");
  await tab.click("Open");
  await tab.click(/edited 6 cells/);
  await tab.shows("#population", "6");
});

wasm("an editor whose worker fails starts again with the work", async (tab) => {
  await drawRow(tab, 3);
  const worker = tab.page.workers().find((it) => it.url().endsWith("editor-worker.js"));
  await worker.evaluate(() => {
    const original = self.postMessage;
    self.postMessage = () => {
      self.postMessage = original;
      throw new Error("out of memory");
    };
  });
  await tab.press("f");
  await tab.shows("#messages", /starts again/);
  await eventually(() => tab.page.workers().includes(worker), false);
  await tab.idle();
  await tab.shows("#population", "3");
  await tab.shows("#messages", /starts again/);
});

test("native: FILE is saved, is not overwritten unasked, and its unsaved work outlives the server", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "lifejump-"));
  const file = join(folder, "glider.rle");
  await writeFile(file, GLIDER);
  let site = await serveNative([file]);
  t.after(() => site.stop());
  t.after(() => rm(folder, { recursive: true }));

  await inBrowser(t, {}, async (tab) => {
    await tab.visit(site.url);
    await tab.press("x", "Control+s");
    await tab.shows("#messages", /Saved glider.rle/);
    assert.match(await readFile(file, "utf8"), /bo\$o\$3o!/);

    await writeFile(file, "o!");
    await tab.press("x", "Control+s");
    await tab.shows("#messages", /changed on disk/);
    assert.equal(await readFile(file, "utf8"), "o!");
    await tab.press("x", "x");
    await tab.shows("#messages", /^(?!.*Overwrite)/);
    await tab.press("Control+s");
    await tab.click("Overwrite");
    await tab.idle();
    assert.match(await readFile(file, "utf8"), /bo\$2bo\$3o!/);

    await drawRow(tab, 2);
    await site.stop();
    await tab.press("f");
    await tab.shows("[role=alert]", /has stopped/);
    site = await serveNative([file, "--port", new URL(site.url).port]);
    await tab.visit(site.url);
    await tab.shows("#population", "5");
    await tab.click("Restore");
    await tab.shows("#population", "7");
  });
});
