/** Connects to the editor, and starts each part of the page. */

import { actionGroups } from "./actions.js";
import { appearance, startAppearance } from "./appearance.js";
import { startArrows } from "./arrows.js";
import { startButtons } from "./buttons.js";
import { startDialogs } from "./dialogs.js";
import { startEmbedded } from "./embedded.js";
import { startDragging, startWheel } from "./gestures.js";
import { startKeys } from "./keys.js";
import { error, startMessages } from "./messages.js";
import { startOpening } from "./opening.js";
import { startPanels } from "./panels.js";
import { Session } from "./session.js";
import { startSharing } from "./sharing.js";
import { startSpeed } from "./speed.js";
import { frameSize, startStage } from "./stage.js";
import { start } from "./starting.js";
import { showStatus } from "./status.js";
import { Tools } from "./tools.js";

async function main() {
  const embedded = new URLSearchParams(location.search).has("embedded");
  document.documentElement.classList.toggle("embedded", embedded);
  document.documentElement.dataset.theme = appearance().theme;
  const [session, firstEvents] = await Session.connect({ ...frameSize(), ...appearance() });

  const tools = new Tools(session, embedded);
  const groups = actionGroups(session, tools);
  startButtons(session, Object.assign({}, ...Object.values(groups)));
  startKeys(groups);
  startArrows(session, tools);
  startDragging(session, tools);
  startWheel(session, embedded);
  startStage(session, () => tools.current !== "pan");
  startAppearance(session);
  startDialogs(session);
  startMessages(session);
  startSpeed(session);
  session.onState(showStatus);
  // Another tab may have changed the server's editor meanwhile.
  document.addEventListener("visibilitychange", () => session.send());
  addEventListener("focus", () => session.send());

  if (embedded) {
    startEmbedded(session);
  } else {
    startOpening(session);
    startPanels(session);
    startSharing(session);
  }
  for (const event of firstEvents) session.emit(event);
  if (!embedded) await start(session);
  document.body.classList.add("started");
}

main().catch((cause) => error(`The editor cannot start. ${cause instanceof Error ? cause.message : cause}`));
