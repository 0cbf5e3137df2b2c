// The book, as a reader uses it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { glass, launch, open, serve } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
const book = await serve(["book", "--listen", "0"]);
after(async () => {
  await browser.close();
  assert.equal(await book.stop(), 0);
});

const phone = { viewport: { width: 360, height: 720 }, hasTouch: true, isMobile: true };
const file = "broker/replication/high_watermark.go";

/** The snippet that quotes advanceHighWatermark. @param {Page} page */
const snippetOn = (page) => page.locator(".snippet", { hasText: ") advanceHighWatermark(" });

/** Waits for a marked line with this text, and checks that nothing hides it. @param {Page} page @param {string} text */
async function seesMarked(page, text) {
  await page.waitForFunction((wanted) => {
    const line = [...document.querySelectorAll(".line.marked")].find((marked) => marked.textContent?.includes(wanted));
    const box = line?.getBoundingClientRect();
    return box && line?.contains(document.elementFromPoint(box.left + 20, box.top + 5));
  }, text);
}

/** The titles that a search finds. @param {Page} page @param {string} query */
async function search(page, query) {
  if (!(await page.locator("#query").isVisible())) await page.keyboard.press("/");
  await page.fill("#query", query);
  await page.locator("#search-status", { hasText: /\d|없습니다|Nothing/ }).waitFor();
  return page.locator("#results b").allTextContents();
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
  await snippetOn(page).locator(".c").first().click();
  await seesMarked(page, ") advanceHighWatermark(");
  const whole = readFileSync(path.join(import.meta.dirname, "../..", file), "utf8");
  assert.equal((await page.locator("#pane .line").allTextContents()).join(""), whole);
  assert.deepEqual(await page.locator("#pane .marked").allTextContents(), await snippetOn(page).locator(".line").allTextContents());

  await page.locator("#pane .marked a", { hasText: "SetHighWatermark" }).click();
  await seesMarked(page, "func (l *Log) SetHighWatermark(");
  await page.click("#pane-back");
  await seesMarked(page, ") advanceHighWatermark(");

  await page.locator("#pane .explained:has(+ .marked) a", { hasText: /^0\. / }).click();
  await page.waitForURL("**/en/00-map.html#snippet-*");
  assert.match(await page.locator(".snippet:target").innerText(), /advanceHighWatermark/);
});

test("search understands Korean as it is typed", async (t) => {
  const page = await open(t, browser, book.url, { locale: "ko-KR" });
  await page.waitForURL("**/ko/index.html");
  const same = [
    ["스레드", "쓰레드", "쓰레드가", "thread", "스레드".normalize("NFD"), " 스레드ㄱ"],
    ["메시지", "메세지", "메세지를"],
    ["리밸런싱", "리벨런싱", "리밸런스란?"],
    ["컨슈머그룹", "콘슈머그룹은"],
    ["하이워터마크", "하이워터마크가"],
    ["min.insync.replicas", "MIN.INSYNC.REPLICAS=2", "`min.insync.replicas`"],
  ];
  for (const [standard, ...variants] of same) {
    const expected = await search(page, standard);
    assert.notEqual(expected.length, 0, standard);
    for (const variant of variants) assert.deepEqual(await search(page, variant), expected, variant);
  }
  assert.equal((await search(page, "컨슈머그룹"))[0], "7. 컨슈머 그룹");
  assert.equal((await search(page, "메세지 유실"))[0], "13. 데이터 유실");
  assert.equal((await search(page, "min.insync.replicas"))[0], "min.insync.replicas");
  assert.equal((await search(page, "advanceHighWatermark"))[0], "replication.replica.advanceHighWatermark");
  for (const nothing of ["떡볶이", "<b>zq</b>", "zq[*\\"]) assert.deepEqual(await search(page, nothing), []);

  await search(page, "쓰레드");
  assert.equal(await page.locator("#results mark").first().textContent(), "스레드");
  await page.keyboard.press("Enter");
  await page.waitForURL("**/ko/04-threads.html");
});

test("the other language opens at the same place, with the same source and answers", async (t) => {
  const page = await open(t, browser, `${book.url}en/12-replication.html`);
  await page.locator("summary").first().click();
  await snippetOn(page).locator("figcaption a").click();
  await snippetOn(page).evaluate((snippet) => scrollBy(0, snippet.getBoundingClientRect().top - 80));
  for (const language of ["ko", "en"]) {
    await page.click("#language");
    await page.waitForURL(`**/${language}/12-replication.html`);
    const id = await snippetOn(page).getAttribute("id");
    await page.waitForFunction((id) => Math.abs((document.getElementById(id ?? "")?.getBoundingClientRect().top ?? 0) - 80) < 15, id);
    await seesMarked(page, ") advanceHighWatermark(");
    assert.equal(await page.locator("details[open]").count(), 1);
  }
  await page.goto(`${book.url}en/source/${file}.html#L1`);
  await page.click("#language");
  await page.waitForURL(`**/ko/source/${file}.html#L1`);
  await page.goto(book.url);
  await page.waitForURL("**/ko/index.html");
});

test("the keyboard reaches the text, the source, the search and the dark theme", async (t) => {
  const page = await open(t, browser, `${book.url}en/12-replication.html`);
  const focused = () => page.evaluate(() => document.activeElement?.id || document.activeElement?.textContent);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "main");

  await snippetOn(page).locator("figcaption a").press("Enter");
  await seesMarked(page, ") advanceHighWatermark(");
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
  await page.tap("#show-contents");
  await page.locator('#contents a[href="12-replication.html"]').tap();
  await snippetOn(page).locator(".c").first().tap({ position: { x: 5, y: 5 } });
  await page.waitForURL(`**/ko/source/${file}.html#L*`);
  await seesMarked(page, ") advanceHighWatermark(");

  assert(pages.length > 20);
  for (const url of [page.url(), ...pages, ...pages.map((korean) => korean.replace("/ko/", "/en/"))]) {
    await page.goto(url);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), phone.viewport.width, url);
  }
});

test("the written site works from a disk, with no server", async (t) => {
  const folder = mkdtempSync(path.join(tmpdir(), "책 "));
  t.after(() => rmSync(folder, { recursive: true }));
  execFileSync(glass, ["book", "--write", folder]);
  const page = await open(t, browser, pathToFileURL(path.join(folder, "index.html")).href, { locale: "ko-KR" });
  await page.waitForURL("**/ko/index.html");
  await search(page, "레플리케이션");
  await page.keyboard.press("Enter");
  await snippetOn(page).locator(".c").first().click();
  await seesMarked(page, ") advanceHighWatermark(");
});
