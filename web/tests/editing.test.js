import assert from "node:assert/strict";
import { both, GLIDER } from "./tab.js";

both("it draws and erases in any state, with one undo for each stroke", async (tab) => {
  await tab.page.mouse.click(20, 80);
  await tab.click("Undo");
  await tab.drag([0, 0], [4, 0]);
  assert.equal(await tab.cells(), "5o!");
  await tab.click("Erase");
  await tab.drag([1, 0], [2, 0]);
  assert.equal(await tab.cells(), "o2b2o!");
  await tab.click("Undo");
  assert.equal(await tab.cells(), "5o!");
  await tab.click("Redo");

  await tab.press("u");
  await tab.click("LifeHistory");
  await tab.page.click("#state");
  await tab.click("State 3");
  await tab.drag([1, 0], [1, 0]);
  assert.equal(await tab.cells(), "AC.2A!");
});

both("a selection moves, turns, flips, steps alone, fills and clears", async (tab) => {
  await tab.open("3o5b3o!");
  await tab.click("Select");
  await tab.drag([-1, -1], [3, 1]);
  await tab.shows("#selection-size", "5 × 3");
  await tab.click("Step only the selection");
  await tab.drag([1, 0], [3, 0]);
  await tab.click("Deselect");
  assert.equal(await tab.cells(), "o$o4b3o$o!");
  await tab.shows("#generation", "0");

  await tab.open(GLIDER);
  await tab.press("Control+a");
  await tab.click("Flip left to right");
  assert.equal(await tab.cells(), "bo$o$3o!");
  await tab.click("Turn clockwise");
  assert.equal(await tab.cells(), "2o$obo$o!");
  await tab.answer("Shift+R", "100");
  await tab.shows("#population", "9");
  await tab.click("Clear");
  await tab.shows("#population", "0");
});

both("a paste floats until it is placed, dropped or opened", async (tab) => {
  await tab.open("2o$2o!");
  await tab.paste(GLIDER);
  await tab.page.waitForSelector("#floating-bar");
  await tab.shows("#population", "4");
  await tab.page.mouse.click(...(await tab.placeOf(7, 0)));
  await tab.shows("#population", "9");

  await tab.paste("3o!");
  await tab.press("Escape");
  await tab.page.waitForSelector("#floating-bar", { state: "hidden" });
  await tab.shows("#population", "9");

  await tab.paste("3o!");
  await tab.click("Open instead");
  await tab.shows("#population", "3");

  await tab.press("Control+a");
  assert.match(await tab.copied(() => tab.press("Control+x")), /3o!/);
  await tab.shows("#population", "0");
});
