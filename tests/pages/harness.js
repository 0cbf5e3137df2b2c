// Starts glass and a headless browser for the tests of its pages: Chromium, or Firefox with PAGES_BROWSER=firefox.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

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
 * @param {boolean} [onTerminal] gives it one, with script(1)
 * @returns {Promise<Served>}
 */
export function serve(args, variables = {}, onTerminal = false) {
  const script = process.platform === "darwin" ? ["-q", "/dev/null", glass, ...args] : ["-qefc", `exec '${glass}' ${args.join(" ")}`, "/dev/null"];
  const child = spawn(onTerminal ? "script" : glass, onTerminal ? script : args, { env: { ...process.env, GLASS_LANG: "en", NO_COLOR: "1", ...variables }, stdio: "pipe" });
  const status = once(child, "close").then(([code]) => code);
  const stop = () => {
    if (!onTerminal) child.kill("SIGINT");
    else if (child.exitCode === null) child.stdin.write("\x03");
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

export const inFirefox = process.env.PAGES_BROWSER === "firefox";

/** The program that a variable names, or else the first of these on PATH. @param {string} variable @param {string[]} names */
function program(variable, names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env[variable] ?? candidates.find((file) => existsSync(file));
  assert(found, `found no ${names[0]} on PATH: install it, or set ${variable} to the browser's path`);
  return found;
}

export function launch() {
  if (inFirefox) {
    // This channel drives an ordinary Firefox over WebDriver BiDi. Playwright 1.65 and later send a command that Firefox ESR lacks.
    return firefox.launch({ channel: "moz-firefox", executablePath: program("FIREFOX", ["firefox", "firefox-esr"]), timeout: patience });
  }
  const executablePath = program("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0, args: ["--disable-gpu", "--disable-quic"], timeout: patience });
}

/** The titles that a search of the book finds. @param {import("playwright-core").Page} page @param {string} query */
export async function search(page, query) {
  if (!(await page.locator("#query").isVisible())) await page.keyboard.press("/");
  await page.fill("#query", query);
  await page.locator("#search-status", { hasText: /\d|없습니다|Nothing/ }).waitFor();
  return page.locator("#results b").allTextContents();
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
