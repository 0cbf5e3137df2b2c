// The book, as a reader uses it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { glass, inFirefox, launch, open, search, serve } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
const book = await serve(["book", "--listen", "0"]);
after(async () => {
  await browser.close();
  assert.equal(await book.stop(), 0);
});

const phone = { viewport: { width: 360, height: 720 }, hasTouch: true, isMobile: !inFirefox };
const touch = inFirefox ? "click" : "tap"; // Playwright's tap does nothing in Firefox
const file = "broker/replication/high_watermark.go";

/** A line of advanceHighWatermark, however the chapter cuts the function. */
const quoted = "r.log.SetHighWatermark(";

/** The snippet that quotes it. @param {Page} page */
const snippetOn = (page) => page.locator(".snippet", { hasText: quoted }).first();

/** Waits for a marked line with this text, and checks that nothing hides it. @param {Page} page @param {string} text */
async function seesMarked(page, text) {
  await page.waitForFunction((wanted) => {
    const line = [...document.querySelectorAll(".line.marked")].find((marked) => marked.textContent?.includes(wanted));
    const box = line?.getBoundingClientRect();
    return box && line?.contains(document.elementFromPoint(box.left + 20, box.top + 5));
  }, text);
}

/** In Firefox, a locator's own click first scrolls its target to the middle. @param {import("playwright-core").Locator} target */
async function clickInPlace(target) {
  const box = (await target.boundingBox()) ?? assert.fail(`${target} is not shown`);
  await target.page().mouse.click(box.x + box.width / 2, box.y + box.height / 2);
}

test("a reader goes from the cover through a chapter to the next", async (t) => {
  const page = await open(t, browser, book.url);
  const chapters = readdirSync(new URL("../../chapters", import.meta.url));
  assert.equal(await page.locator("ol.cards a").last().locator(".number").textContent(), String(chapters.length - 1));
  await page.locator("ol.cards a").nth(12).click();
  await page.locator("#pane .line.marked").first().waitFor();
  assert.match(await page.title(), /^12\. /);
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));

  const answer = page.locator("details p").first();
  assert.equal(await answer.isVisible(), false);
  await page.locator("summary").first().click();
  assert.equal(await answer.isVisible(), true);

  await page.click("[rel=next]");
  await page.waitForURL("**/en/13-data-loss.html");
  await page.click("[rel=prev]");
  await page.waitForURL("**/en/12-replication.html");
  await page.click("#show-contents");
  await page.locator("#contents a", { hasText: "Index of settings" }).click();
  await page.locator('[id="min.insync.replicas"] [data-title=Code] a').first().click();
  await seesMarked(page, "MinInSyncReplicas");
});

test("a snippet opens its whole file, a name its function, and a function its chapter", async (t) => {
  const page = await open(t, browser, `${book.url}en/12-replication.html`);
  await snippetOn(page).locator(".indent").first().click();
  await seesMarked(page, quoted);
  const whole = readFileSync(path.join(import.meta.dirname, "../..", file), "utf8");
  assert.equal((await page.locator("#pane .line").allTextContents()).join(""), whole);
  // A snippet from the middle of a function has lost the indentation that its lines share.
  const trimmed = async (/** @type {import("playwright-core").Locator} */ lines) => (await lines.allTextContents()).map((line) => line.trim());
  assert.deepEqual(await trimmed(page.locator("#pane .marked")), await trimmed(snippetOn(page).locator(".line")));

  await page.locator("#pane .marked a", { hasText: "SetHighWatermark" }).click();
  await seesMarked(page, "func (l *Log) SetHighWatermark(");
  await page.click("#pane-back");
  await seesMarked(page, quoted);

  await page.goto(`${book.url}en/source/${file}.html`);
  await page.locator('.explained:has(+ .line:has-text("// advanceHighWatermark")) a', { hasText: /^12\. / }).click();
  await page.waitForURL("**/en/12-replication.html#snippet-*");
  assert.match(await page.locator(".snippet:target").innerText(), /advanceHighWatermark/);
});

test("going back returns to the place in the last file, and stays in the chapter", async (t) => {
  const page = await open(t, browser, `${book.url}en/12-replication.html`);
  await snippetOn(page).locator("figcaption a").click();
  await seesMarked(page, quoted);
  const link = page.locator("#pane .line a", { hasText: "SetHighWatermark" }).first();
  const height = () => link.evaluate((name) => name.getBoundingClientRect().top);
  const marked = await height();
  await link.evaluate((name) => new Promise((resolve) => {
    const code = /** @type {Element} */ (name.closest(".code"));
    code.addEventListener("scroll", resolve);
    code.scrollTop += name.getBoundingClientRect().top - code.getBoundingClientRect().top - 30;
  }));
  const scrolled = await height();
  assert(Math.abs(scrolled - marked) > 20);

  for (const goBack of [() => page.click("#pane-back"), () => page.evaluate(() => history.back())]) {
    await clickInPlace(link);
    await seesMarked(page, "func (l *Log) SetHighWatermark(");
    await goBack();
    await page.locator("#pane .self", { hasText: path.basename(file) }).waitFor();
    const returned = await height();
    assert(Math.abs(returned - scrolled) < 2, `the name was at ${scrolled} and is at ${returned}`);
    assert.match(page.url(), /12-replication\.html$/);
  }
  await page.evaluate(() => history.forward());
  await seesMarked(page, "func (l *Log) SetHighWatermark(");
});

test("a path skips chapters, and the core is read from file to file", async (t) => {
  const page = await open(t, browser, `${book.url}en/index.html`);
  assert.equal(await page.locator(".paths section").count(), 2);
  await page.locator(".paths section").first().getByRole("link", { name: /^3\. / }).click();
  await page.click(".detour a");
  await page.waitForURL("**/en/05-logs.html");

  await page.goto(`${book.url}en/core.html`);
  await page.locator(".core li a").first().click();
  await page.locator("#pane .stop [rel=next]").click();
  await page.locator("#pane .self", { hasText: "node.go" }).waitFor();
  assert.match(await page.locator("#pane .stop").innerText(), /The core 2\/\d+/);
});

test("commands are copied on a page that is not secure, for a reader without a checkout", async (t) => {
  const page = await open(t, browser, `${book.url}en/index.html`);
  // Loopback counts as secure, so take away what a page on a network lacks.
  await page.addInitScript(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await page.goto(`${book.url}en/02-ordering.html`);
  const block = page.locator(".block", { hasText: "glass lab 2" }).first();
  await block.getByRole("button", { name: "Copy" }).click();
  await page.click("#show-search");
  await page.keyboard.press("ControlOrMeta+v");
  await page.waitForFunction(() => document.querySelector("input")?.value.includes("glass lab 2"));
});

test("the other language opens at the same place, with the same source and answers", async (t) => {
  const page = await open(t, browser, `${book.url}en/12-replication.html`);
  await page.locator("summary").first().click();
  await snippetOn(page).locator("figcaption a").click();
  await snippetOn(page).evaluate((snippet) => scrollBy(0, snippet.getBoundingClientRect().top - 80));
  for (const language of ["ko", "en"]) {
    await clickInPlace(page.locator("#language"));
    await page.waitForURL(`**/${language}/12-replication.html`);
    const id = await snippetOn(page).getAttribute("id");
    await page.waitForFunction((id) => Math.abs((document.getElementById(id ?? "")?.getBoundingClientRect().top ?? 0) - 80) < 15, id);
    await seesMarked(page, quoted);
    assert.equal(await page.locator("details[open]").count(), 1);
  }
  await page.goto(`${book.url}en/source/${file}.html#L1`);
  await page.click("#language");
  await page.waitForURL(`**/ko/source/${file}.html#L1`);
  await page.goto(book.url);
  await page.waitForURL("**/ko/index.html");
});

test("the keyboard changes the language without losing the place", async (t) => {
  const page = await open(t, browser, `${book.url}en/12-replication.html`);
  await page.locator("#pane .marked").first().waitFor();
  const heading = page.locator("main h2").nth(2);
  const isInPlace = () => page.waitForFunction(() => Math.abs(document.querySelectorAll("main h2")[2].getBoundingClientRect().top - 98) < 15);
  await heading.evaluate((place) => scrollBy(0, place.getBoundingClientRect().top - 98));
  await page.keyboard.press("l");
  await page.waitForURL("**/ko/12-replication.html");
  await isInPlace();

  // The long way, backwards through every link above.
  let presses = 0;
  while (!(await page.evaluate(() => document.activeElement?.id === "language"))) {
    assert(++presses < 200);
    await page.keyboard.press("Shift+Tab");
  }
  assert(presses > 3);
  await page.keyboard.press("Enter");
  await page.waitForURL("**/en/12-replication.html");
  await isInPlace();
});

test("the keyboard reaches the text, the source, the search and the dark theme", async (t) => {
  const page = await open(t, browser, `${book.url}en/12-replication.html`);
  const focused = () => page.evaluate(() => document.activeElement?.id || document.activeElement?.textContent);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "main");

  await snippetOn(page).locator("figcaption a").press("Enter");
  await seesMarked(page, quoted);
  assert(await page.evaluate(() => document.querySelector("#pane .code")?.matches(":focus-within")));
  await page.keyboard.press("Escape");
  assert.match((await focused()) ?? "", /high_watermark\.go/);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.locator("[data-switch-theme]").press("Enter");
  const dark = await background();
  assert.notEqual(dark, light);

  await search(page, "chooseLeader");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await seesMarked(page, "func chooseLeader(");
  assert.equal(await background(), dark);
});

test("on a phone a snippet takes the whole screen, and no page is wider than it", async (t) => {
  const page = await open(t, browser, `${book.url}ko/index.html`, phone);
  const pages = await page.locator("#contents > ul > li > a").evaluateAll((links) => links.map((link) => /** @type {HTMLAnchorElement} */ (link).href));
  await page.locator("#show-contents")[touch]();
  await page.locator('#contents a[href="12-replication.html"]')[touch]();
  await snippetOn(page).locator(".indent").first()[touch]({ position: { x: 5, y: 5 } });
  await page.waitForURL(`**/ko/source/${file}.html#L*`);
  await seesMarked(page, quoted);

  assert(pages.length > 20);
  for (const url of [page.url(), ...pages, ...pages.map((korean) => korean.replace("/ko/", "/en/"))]) {
    await page.goto(url);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert(width <= phone.viewport.width, `${url} is ${width} wide`); // Firefox's scroll bar takes some of it
  }
});

test("on a phone a diagram opens with labels that can be read, and zooms", async (t) => {
  const page = await open(t, browser, `${book.url}ko/12-replication.html`, phone);
  await page.locator(".picture").first().click();
  const image = page.locator("#zoom img");
  const width = () => image.evaluate((shown) => shown.clientWidth);
  const drawing = await (await fetch((await image.getAttribute("src")) ?? "")).text();
  const units = Number(/viewBox="\S+ \S+ (\S+)/.exec(drawing)?.[1]);
  const smallest = Math.min(...[...drawing.matchAll(/font-size="([\d.]+)/g)].map(([, size]) => Number(size)));
  const opened = await width();
  assert(Number.isFinite(smallest) && (smallest * opened) / units >= 12, `${smallest} units of ${units} in ${opened} pixels`);
  await page.click("#zoom-in");
  assert((await width()) > opened);
  assert(await page.locator("#zoom-view").evaluate((view) => view.scrollLeft > 0));
  for (let i = 0; i < 5; i++) await page.click("#zoom-out");
  assert((await width()) <= phone.viewport.width);
  await page.click("#zoom-close");
  assert.equal(await image.isVisible(), false);
});

test("the written site works from a disk, with no server", async (t) => {
  const folder = mkdtempSync(path.join(tmpdir(), "책 "));
  t.after(() => rmSync(folder, { recursive: true }));
  execFileSync(glass, ["book", "--write", folder]);
  const page = await open(t, browser, pathToFileURL(path.join(folder, "index.html")).href, { locale: "ko-KR" });
  await page.waitForURL("**/ko/index.html");
  await search(page, "레플리케이션");
  await page.keyboard.press("Enter");
  await snippetOn(page).locator(".indent").first().click();
  await seesMarked(page, quoted);
});
