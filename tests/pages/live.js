// What the tests of the live view share.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import path from "node:path";
import { promisify } from "node:util";
import { glass, patience, serve } from "./harness.js";

/** @import {Locator, Page} from "playwright-core" */

/**
 * @typedef {object} Tools
 * @property {string} bootstrap
 * @property {(tool: string, ...args: string[]) => Promise<unknown>} run runs one of glass's tools on the cluster
 * @property {(t: import("node:test").TestContext, tool: string, ...args: string[]) => import("node:child_process").ChildProcess} spawn
 *   starts one, which is killed at the end of the test
 * @typedef {import("./harness.js").Served & Tools} Playground
 */

/** Finds three free ports in a row, below those that the kernel and the Go tests hand out. */
async function freePorts() {
  for (let first = 10_000 + (process.pid % 500) * 3; first < 12_000; first += 3) {
    const servers = [0, 1, 2].map((i) => createServer().listen(first + i, "127.0.0.1"));
    const results = await Promise.allSettled(servers.map((server) => once(server, "listening")));
    await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
    if (results.every(({ status }) => status === "fulfilled")) return first;
  }
  throw new Error("no free ports");
}

/**
 * Leaders move only when a test makes them.
 * @param {string[]} settings
 * @returns {Promise<Playground>}
 */
export async function startPlayground(...settings) {
  const port = await freePorts();
  const bootstrap = `127.0.0.1:${port}`;
  const overrides = ["auto.leader.rebalance.enable=false", ...settings].flatMap((setting) => ["--override", setting]);
  const served = await serve(["playground", "--listen", "0", "--bind", "127.0.0.1", "--port", String(port), ...overrides]);
  return {
    ...served, bootstrap,
    run: (tool, ...args) => promisify(execFile)(glass, [tool, "--bootstrap-server", bootstrap, ...args], { timeout: patience }),
    spawn(t, tool, ...args) {
      const child = execFile(glass, [tool, "--bootstrap-server", bootstrap, ...args]);
      t.after(() => child.kill("SIGKILL"));
      return child;
    },
  };
}

/** @type {(within: Page | Locator, name: string) => Locator} */
export const press = (within, name) => within.getByRole("button", { name, exact: true });

/** @type {(page: Page, id: string) => Locator} */
export const card = (page, id) => page.locator(`.node[data-key="${id}"]`);

/** @type {(page: Page, text: string | RegExp) => Locator} */
export const told = (page, text) => page.getByRole("log").getByRole("listitem").filter({ hasText: text });

/**
 * Fills in the producer's form, and presses one of its buttons.
 * @param {Page} page
 * @param {{Topic?: string, Key?: string, Value?: string}} fields
 */
export async function produce(page, fields, label = "Produce") {
  const form = page.getByRole("form", { name: "Producer" });
  for (const [name, value] of Object.entries(fields)) await form.getByLabel(name).fill(value);
  await press(form, label).click();
}

/**
 * Collects every text that some elements have from now on, so that a test can judge what passes quickly.
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<() => Promise<string[]>>}
 */
export async function record(page, selector) {
  const seen = await page.evaluateHandle((wanted) => {
    const texts = new Set();
    new MutationObserver(() => document.querySelectorAll(wanted).forEach((element) => texts.add(element.textContent)))
      .observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    return texts;
  }, selector);
  return () => seen.evaluate((texts) => [...texts]);
}

/**
 * With PAGES_SHOTS=FOLDER, saves what the page shows now: in both languages, on a phone and on a projector.
 * @param {Page} page
 * @param {string} name
 */
export async function shoot(page, name) {
  const folder = process.env.PAGES_SHOTS;
  const size = page.viewportSize();
  if (!folder || !size) return;
  for (const language of ["ko", "en"]) {
    await page.locator(`.tools button[lang="${language}"]`).dispatchEvent("click");
    for (const [width, height] of [[1280, 720], [390, 844]]) {
      await page.setViewportSize({ width, height });
      await page.screenshot({ path: path.join(folder, `${name}-${language}-${width}.png`), fullPage: width < 1000, animations: "disabled" });
    }
  }
  await page.setViewportSize(size);
}
