import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { serveStatic } from "./harness.js";
import { eventually, GLIDER, inBrowser, Tab } from "./tab.js";

test("wasm: a page on another site embeds several patterns, each by itself", async (t) => {
  const editor = await serveStatic();
  t.after(editor.stop);
  const post = `<!doctype html>
    <script src="${editor.url}lifejump-pattern.js"></script>
    <style>lifejump-pattern { height: 130px }</style>
    <lifejump-pattern>${GLIDER.replace("\n", "<br>")}</lifejump-pattern>
    <lifejump-pattern src="row.rle.gz" generation="1"></lifejump-pattern>
    <lifejump-pattern rule="B36/S23" autostart theme="dark">xp2_7</lifejump-pattern>
    <lifejump-pattern src="missing.rle"></lifejump-pattern>`;
  const blog = await serveStatic({ "post.html": post, "row.rle.gz": gzipSync("5o!") });
  t.after(blog.stop);

  await inBrowser(t, {}, async ({ page }) => {
    await page.goto(`${blog.url}post.html`);
    const [glider, row, blinker] = [0, 1, 2].map((index) => page.frameLocator(`iframe >> nth=${index}`));
    const shows = (frame, selector, expected) => eventually(() => frame.locator(selector).textContent(), expected);
    await shows(glider, "#population", "5");
    await shows(row, "#population", "9");
    await shows(blinker, "#rule", "B36/S23");
    await shows(blinker, "#generation", /^[1-9]/);
    await page.getByText("missing.rle cannot be loaded").waitFor();

    await glider.getByRole("button", { name: "Step", exact: true }).click();
    await shows(glider, "#generation", "1");
    // The key that flips does nothing here.
    await page.keyboard.press("x");
    await page.keyboard.press("r");
    await shows(glider, "#generation", "0");
    assert.equal(await row.locator("#generation").textContent(), "1");

    const opened = page.context().waitForEvent("page");
    await glider.getByRole("button", { name: "Open in the editor" }).click();
    const full = new Tab(await opened);
    await full.shows("#population", "5");
    assert.equal(await full.cells(), "bo$2bo$3o!");
  });
});
