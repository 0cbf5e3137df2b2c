// Starts glass and a headless Chromium for the tests of its pages.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

/** How long a test waits for anything. Only a failing test uses it up. */
export const patience = 90_000;

export const glass = path.join(import.meta.dirname, "../../bin/glass");

/**
 * @typedef {object} Served
 * @property {string} url the first address that glass printed
 * @property {() => string} output all that it has printed
 * @property {() => void} pressEnter
 * @property {Promise<number | null>} status its exit status
 * @property {() => Promise<number | null>} stop is Ctrl-C, and gives the exit status
 */

/**
 * Runs glass until it prints the address of a page.
 * @param {string[]} args
 * @param {Record<string, string>} [variables]
 * @returns {Promise<Served>}
 */
export function serve(args, variables = {}) {
  const child = spawn(glass, args, { env: { ...process.env, GLASS_LANG: "en", ...variables }, stdio: "pipe" });
  const status = once(child, "close").then(([code]) => code);
  const stop = () => {
    child.kill("SIGINT");
    return status;
  };
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output += text;
        const url = /(http:\/\/\S+)\s/.exec(output)?.[1];
        if (url) resolve({ url, output: () => output, pressEnter: () => void child.stdin.write("\n"), status, stop });
      });
    }
    status.then(() => reject(new Error(`glass ended before it printed an address:\n${output}`)), reject);
  });
}

/** Starts the browser that CHROMIUM names, or else the one on PATH. */
export function launch() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find((file) => existsSync(file));
  assert(executablePath, "found no chromium on PATH: install it, or set CHROMIUM to a browser's path");
  return chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0, args: ["--disable-gpu", "--disable-quic"], timeout: patience });
}

/**
 * Opens a page in a profile of its own. The test fails if a script throws, opens
 * a dialog, breaks the content security policy, or asks another host for anything.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function open(t, browser, url, options = {}) {
  const context = await browser.newContext({ locale: "en-US", viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(patience);
  const page = await context.newPage();
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.on("dialog", (dialog) => {
    problems.push(`a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) problems.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).host !== new URL(url).host) problems.push(`a request for ${request.url()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(url);
  return page;
}
