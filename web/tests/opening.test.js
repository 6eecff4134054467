import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { both, eventually, GLIDER } from "./tab.js";

both("a pattern opens from the first screen, a paste, an apgcode, the picker, a drop and a link", async (tab, url) => {
  await tab.click("Gosper glider gun");
  await tab.shows("#population", "36");
  await tab.shows("#comment", /Bill Gosper/);
  assert.equal(await tab.page.isVisible("#welcome"), false);

  await tab.click("Menu");
  await tab.click("New");
  await tab.shows("#population", "0");
  await tab.paste(`Look what I found:\n[code]\n${GLIDER}\n[/code]\nIs it new?`);
  await tab.shows("#population", "5");

  await tab.open("xs4_33");
  await tab.shows("#population", "4");

  await tab.page.setInputFiles("#picker", {
    name: "a.rle.gz",
    mimeType: "application/gzip",
    buffer: gzipSync("#N Line\nx = 7, y = 1\n7o!"),
  });
  await tab.shows("#name", "Line");

  await tab.page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["OO\nO.\n"], "three.cells"));
    document.getElementById("cells").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await tab.shows("#population", "3");

  const linked = await tab.another(`${url}#pattern=xq4_153&rule=B36%2FS23&generation=8`);
  await linked.shows("#rule", "B36/S23");
  await linked.shows("#generation", "8");
});

both("a bad file gives a message, and leaves the pattern and its history", async (tab) => {
  await tab.open("3o!");
  await tab.open(GLIDER);
  await tab.open("x = 3, y = 3\nbo$2b?$3o!");
  await tab.shows("[role=alert]", /line 2, column 6/i);
  await tab.shows("#population", "5");
  await tab.click("Undo");
  await tab.shows("#population", "3");
});

both("names and comments stay text, and the policy refuses an inline script", async (tab, url) => {
  const markup = '<img src=x onerror="document.title=1"><b>';
  await tab.open(`#N ${markup}\n#C ${markup}\n${GLIDER}`);
  await tab.press("Shift+I");
  await tab.shows("#name", markup);
  await tab.shows("#comment", markup);
  await eventually(() => tab.page.inputValue("#about-comments"), markup);
  assert.equal(await tab.page.locator("img[src=x]").count(), 0);

  // In a profile of its own, since a breach fails a test.
  const other = await tab.page.context().browser().newPage();
  await other.goto(url);
  await assert.rejects(other.addScriptTag({ content: "window.ran = true" }), /Content Security Policy/);
  await other.context().close();
});

both("a script is obeyed, and says what is ignored", async (tab) => {
  await tab.answer("o", `${GLIDER}\n[[ ZOOM 4 STEP 4 AUTOSTART THEME Fire ]]`);
  await tab.shows("#messages", /THEME/);
  await tab.shows("#scale", "4:1");
  await tab.shows("#speed", "step 4");
  await tab.shows("#generation", /^[1-9]/);
});

both("it leaves as RLE, a link, a file and a picture", async (tab) => {
  await tab.open(`#N Glider\n${GLIDER}`);
  const share = (name) => async () => {
    await tab.click("Share");
    await tab.click(name);
  };
  assert.match(await tab.copied(share("Copy RLE")), /^#N Glider\n.*\nbo\$2bo\$3o!/);
  const link = await tab.copied(share("Copy link"));

  await tab.click("Share");
  await tab.page.selectOption("#format", "cells");
  const cells = await tab.downloaded(() => tab.click("Download"));
  assert.match(cells.name, /\.cells$/);
  assert.match(cells.bytes.toString(), /\.O\.?\n\.\.O\nOOO/);

  const png = await tab.downloaded(share("PNG"));
  assert.equal(png.bytes.toString("latin1", 1, 4), "PNG");
  assert.equal(png.bytes.readUInt32BE(16), 900);
  await tab.click("Share");
  await tab.page.fill("#frames", "2");
  const gif = await tab.downloaded(() => tab.click("GIF"));
  assert.equal(gif.bytes.toString("latin1", 0, 6), "GIF89a");

  await tab.open("o!");
  const linked = await tab.another(link);
  assert.equal(await linked.cells(), "bo$2bo$3o!");
});
