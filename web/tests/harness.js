/**
 * Starts Chromium and the two builds of the editor, for the tests and the benchmark.
 *
 * `LIFEJUMP` names the command, `LIFEJUMP_STATIC` the folder that `web/build` made, and `CHROMIUM` the browser.
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, delimiter, extname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {{url: string, stop: () => Promise<unknown>}} Site */

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const COMMAND = process.env.LIFEJUMP ?? join(ROOT, "target/debug/lifejump");
export const STATIC = process.env.LIFEJUMP_STATIC ?? join(ROOT, "target/editor");

/** Like many file servers, this one knows no type for WebAssembly. */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export function launch() {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH, and CHROMIUM is not set");
  // Playwright's own flags already turn off background networking, updates and sync.
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * A plain file server, with the static folder below its root.
 *
 * @param {Record<string, string | Uint8Array>} others More files, by name.
 * @returns {Promise<Site>}
 */
export async function serveStatic(others = {}) {
  const server = createServer(async (request, response) => {
    const name = basename(request.url.replace(/\?.*/, "").replace(/\/$/, "/index.html"));
    const body = others[name] ?? (await readFile(join(STATIC, name)).catch(() => null));
    response.writeHead(body === null ? 404 : 200, {
      "Content-Type": TYPES[extname(name)] ?? "application/octet-stream",
    });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = async () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/life/`, stop };
}

/**
 * @param {string[]} options For `lifejump edit`.
 * @param {string} command
 * @returns {Promise<Site>}
 */
export async function serveNative(options = [], command = COMMAND) {
  const server = spawn(command, ["edit", "--no-open", ...options], { stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(server, "close");
  let complaints = "";
  server.stderr.on("data", (text) => (complaints += text));
  const failed = ended.then(() => Promise.reject(new Error(`lifejump edit ended: ${complaints}`)));
  const [url] = await Promise.race([once(createInterface(server.stdout), "line"), failed]);
  const stop = () => {
    server.kill();
    return ended;
  };
  return { url, stop };
}
