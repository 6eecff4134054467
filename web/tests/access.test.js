import assert from "node:assert/strict";
import { both, eventually, GLIDER, PHONE, wasm } from "./tab.js";

both("the keyboard alone draws, selects and presses buttons", async (tab) => {
  await tab.press("d", "Enter", "ArrowRight", "ArrowRight");
  await tab.page.keyboard.down("Shift");
  await tab.press("ArrowRight", "ArrowRight");
  await tab.page.keyboard.up("Shift");
  assert.equal(await tab.cells(), "ob3o!");

  await tab.press("s", "Shift+ArrowLeft");
  await tab.shows("#selection-size", "2 × 1");
  await tab.press("Control+ArrowDown", "Escape");
  assert.equal(await tab.cells(), "obo$3b2o!");

  await tab.press("?");
  await tab.shows("dialog[open]", /Play or pause\s*Space/);
  await tab.press("Escape");
  await tab.page.getByRole("button", { name: "Step", exact: true }).focus();
  await tab.press("Enter", " ");
  await tab.shows("#generation", "2");
});

wasm("every control has a name", async (tab) => {
  await tab.open("x = 1, y = 1, rule = 345/2/4\nA!");
  await tab.press("Control+a", "Shift+I", "p");
  for (const keys of [[], ["o"], ["Escape", "Shift+S"], ["Escape", "g"]]) {
    await tab.press(...keys);
    await tab.idle();
    const tree = await tab.page.locator("body").ariaSnapshot();
    const controls = tree.split("\n").filter((line) => /- '?(button|textbox|combobox|spinbutton|checkbox)/.test(line));
    assert.ok(controls.length > 2);
    assert.deepEqual(
      controls.filter((line) => !/ ".+"/.test(line)),
      [],
    );
  }
});

wasm(
  "the theme is the system's until one is chosen",
  async (tab) => {
    const isDark = async () => (await tab.background()) < 128;
    await eventually(isDark, true);
    await tab.press("Shift+D");
    await eventually(isDark, false);
    await tab.reload();
    await eventually(isDark, false);
  },
  { colorScheme: "dark" },
);

both(
  "on a phone everything fits, one finger draws and two zoom",
  async (tab) => {
    await tab.open(`${GLIDER}\n[[ ZOOM 16 ]]`);
    await tab.press("Control+a");
    await tab.page.waitForSelector("#selection-bar");
    const outside = await tab.page.evaluate(() =>
      [...document.querySelectorAll("button")]
        .filter((button) => button.checkVisibility() && button.getBoundingClientRect().right > innerWidth)
        .map((button) => button.title),
    );
    assert.deepEqual(outside, []);

    await tab.click("Draw");
    await tab.page.touchscreen.tap(30, 500);
    await tab.shows("#population", "6");

    const screen = await tab.page.context().newCDPSession(tab.page);
    const touch = (type, ...xs) =>
      screen.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 200, id })) });
    await touch("touchStart", 80);
    await touch("touchStart", 80, 300);
    await touch("touchMove", 135, 245);
    await touch("touchEnd");
    await tab.shows("#scale", "8:1");
    await tab.shows("#population", "6");
  },
  PHONE,
);
