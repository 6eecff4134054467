import assert from "node:assert/strict";
import { both, eventually, GLIDER } from "./tab.js";

const R_PENTOMINO = "b2o$2o$bo!";

both("it plays, steps, goes to any generation, and comes back", async (tab) => {
  await tab.open(R_PENTOMINO);
  await tab.click("Step");
  await tab.shows("#population", "6");
  await tab.click("Step back");
  await tab.shows("#population", "5");

  await tab.click("Play");
  await tab.shows("#generation", /^\d\d/);
  await tab.click("Pause");
  await tab.click("Reset");
  await tab.shows("#generation", "0");

  await tab.open(GLIDER);
  await tab.answer("g", "10^1000");
  await tab.shows("#generation", "10¹⁰⁰⁰");
  await tab.click(/out of view/);
  await tab.page.waitForSelector("#out-of-view", { state: "hidden" });
  await tab.click("Undo");
  await tab.shows("#generation", "0");

  await tab.click(/\/s$/);
  await tab.page.getByLabel("Generations in a step").fill("1e6");
  await tab.press("Enter", "Escape");
  await tab.click("Step");
  await tab.shows("#generation", "1,000,000");
  await tab.press("a", " ");
  await tab.shows("#speed", /^step (?!1,000,000$)/);
});

both("the view answers during an endless jump, and cancel leaves the pattern", async (tab) => {
  await tab.open("x = 2, y = 3, rule = B2/S\n2o$bo$o!\n[[ ZOOM 16 ]]");
  await tab.answer("g", "10^9");
  await tab.page.waitForSelector("#job");
  await tab.click("Zoom out");
  await tab.shows("#scale", "8:1");
  await tab.click("Cancel");
  await tab.page.waitForSelector("#job", { state: "hidden" });
  await tab.shows("#generation", "0");
  await tab.click("Step");
  await tab.shows("#generation", "1");
});

both("dragging and the wheel keep the same cell under the pointer", async (tab) => {
  await tab.open(`${GLIDER}\n[[ ZOOM 16 ]]`);
  const { mouse } = tab.page;
  const [x, y] = await tab.placeOf(2, 1);
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(x + 150, y - 90, { steps: 3 });
  await mouse.up();
  await mouse.wheel(0, 100);
  await tab.shows("#scale", "8:1");
  await tab.shows("#pointer-cell", /^x 2\sy 1$/);
  await tab.shows("#population", "5");
  await tab.press("<", "<", "<");
  await tab.shows("#scale", "1:2²¹");
  await tab.press("f");
  await tab.shows("#scale", /^\d+:1$/);
});

both("it identifies, names the object under the pointer, and charts", async (tab) => {
  await tab.open("bo8b2o$2bo7b2o$3o!");
  await tab.page.mouse.move(...(await tab.placeOf(10, 0)));
  await tab.shows("#pointer-object", /block/i);

  await tab.click("Select");
  await tab.drag([-1, -1], [3, 3]);
  await tab.click("Identify");
  await tab.shows("#identity", /glider/i);

  await tab.open("6bo$2o$bo3b3o!");
  await tab.click("Chart");
  await tab.page.getByLabel("Last generation to chart").fill("130");
  await tab.press("Enter");
  await tab.shows("#chart-last", "generation 130");
  await eventually(() => tab.page.getAttribute("#chart-line", "points"), /^0,0\.\d+ .* 1,1$/);
});

both("a background that alternates does not flash", async (tab) => {
  await tab.open("x = 3, y = 1, rule = B017/S1\n3o!");
  const first = await tab.background();
  await tab.press(" ");
  for (let seen = 0, last = "0"; seen < 4; seen++) {
    await tab.shows("#generation", new RegExp(`^(?!${last}$)`));
    last = await tab.page.textContent("#generation");
    assert.equal(await tab.background(), first);
  }
});
