/** The theme and the grid lines, which the browser remembers. The theme is the system's until one is chosen. */

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {Map<string, string>} Choices for this page alone, which win over the remembered ones. */
const chosen = new Map(new URLSearchParams(location.search));

/** @param {"theme" | "grid"} key */
function recall(key) {
  try {
    return chosen.get(key) ?? localStorage.getItem(`lifejump-${key}`);
  } catch {
    // The user has blocked storage.
    return null;
  }
}

/** @returns {{theme: "light" | "dark", grid: boolean}} */
export function appearance() {
  const theme = recall("theme") ?? (systemIsDark.matches ? "dark" : "light");
  return { theme: theme === "dark" ? "dark" : "light", grid: recall("grid") !== "off" };
}

/** @param {import("./session.js").Session} session */
function apply(session) {
  document.documentElement.dataset.theme = appearance().theme;
  session.setView(appearance());
}

/**
 * @param {import("./session.js").Session} session
 * @param {"theme" | "grid"} key
 * @param {string} value
 */
export function choose(session, key, value) {
  chosen.set(key, value);
  apply(session);
  try {
    localStorage.setItem(`lifejump-${key}`, value);
  } catch {
    // Then the choice lasts as long as the page.
  }
}

/** @param {import("./session.js").Session} session */
export function startAppearance(session) {
  systemIsDark.addEventListener("change", () => apply(session));
  apply(session);
}
