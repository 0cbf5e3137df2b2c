// The playground's page, on a real cluster. The tests share it, and run in order.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { glass, launch, open, patience } from "./harness.js";
import { card, press, startPlayground } from "./live.js";

/** @import {Browser} from "playwright-core" */

/** @type {import("./live.js").Playground} */
let playground;
/** @type {Browser} */
let browser;
let bootstrap = "";

before(async () => {
  browser = await launch();
  playground = await startPlayground();
  ({ bootstrap } = playground);
});

after(() => Promise.all([browser?.close(), playground?.stop()]));

test("records are produced, replicated, consumed and committed", async (t) => {
  const page = await open(t, browser, playground.url);
  await page.getByText(bootstrap).first().waitFor();
  await press(page, "Produce").click();
  await page.getByRole("log").getByText(/You sent 10 record\(s\) to orders, acknowledged/).waitFor();
  await page.locator(".replica", { hasText: /HW 4\s*LEO 4/ }).nth(2).waitFor();
  await page.locator(".replica", { hasText: /HW 3\s*LEO 3/ }).nth(5).waitFor();

  await press(page, "Add a consumer").click();
  await page.locator(".member", { hasText: "orders-0, orders-1, orders-2" }).waitFor();
  await page.getByRole("row", { name: /^orders-\d worker-1 4 4 0$/ }).waitFor();

  await press(page, "Kill worker-1").click();
  await page.locator('[data-kind="member-timed-out"]', { hasText: /worker-1-\w+….* billing/ }).waitFor();
  await page.locator(".group").getByText("Empty").waitFor();
  await press(page, "Produce").click();
  await page.getByRole("row", { name: /^orders-\d nobody 4 7 3$/ }).waitFor();
});

test("a request is followed through a broker's threads", async (t) => {
  const page = await open(t, browser, playground.url);
  await press(page, "Produce").click();
  const leader = await page.locator(".replica.leader").first().getAttribute("data-key");
  await card(page, String(leader)).getByRole("link").click();
  await page.locator(".path", { hasText: /Produce\s*producer-acks-all/ }).waitFor();
  assert.match(await page.locator(".listener.on-path .thread.on-path").innerText(), /^network-[678]$/);
  assert.match(await page.locator(".handlers .thread.on-path").innerText(), /^handler-[0-7]$/);
  assert.deepEqual(await page.locator(".listener h3").allInnerTexts().then((all) => all.map((text) => text.split(" ")[0])), ["PLAINTEXT", "INTERNAL", "BUTTONS", "CONTROLLER"]);
  assert.equal(await page.locator(".handlers .thread").count(), 16);
  await page.locator(".path .parts", { hasText: /orders-\d \d record\(s\) written at offsets \d+ to \d+/ }).waitFor();

  // A voter that does not lead has only Raft's connections on this listener.
  await page.locator(".node", { hasText: "voter" }).first().getByRole("link").click();
  await page.locator('.listener[data-key="CONTROLLER"]').getByText(/\d connection\(s\) from other voters/).waitFor();
});

test("topic names, groups, client ids and records stay text", async (t) => {
  const markup = (/** @type {string} */ name) => `<img src=x onerror=alert(1) class=injected>"'&lt;${name}`;
  const page = await open(t, browser, playground.url);
  const producer = page.getByRole("form", { name: "Producer" });
  await producer.getByLabel("Topic").fill(markup("topic"));
  await press(page, "Produce").click();
  await page.getByRole("alert").getByText(markup("topic")).waitFor();

  // These are legal names, and mean something to JavaScript.
  await producer.getByLabel("Topic").fill("__proto__");
  await producer.getByLabel("Key").fill(markup("key"));
  await producer.getByLabel("Value").fill(markup("값"));
  await press(page, "Produce").click();
  const filled = page.locator('.topic[data-key="__proto__"] .partition', { hasText: "LEO 10" });
  await filled.getByRole("button").click();
  await filled.getByRole("row", { name: `9 ${markup("key")} ${markup("값")}` }).waitFor();

  const outsider = execFile(glass, ["worker", "--bootstrap-server", bootstrap, "--topic", "orders", "--group", markup("group"), "--name", markup("client")]);
  t.after(() => outsider.kill("SIGKILL"));
  await page.getByRole("article", { name: markup("group") }).locator(".member", { hasText: markup("client") }).waitFor();
  for (const language of ["한국어", "English"]) {
    await press(page, language).click();
    await page.locator('[data-kind="member-joined"]', { hasText: markup("client") }).first().waitFor();
    assert.equal(await page.locator("img, .injected").count(), 0);
  }
  await page.getByRole("article", { name: markup("group") }).getByRole("link", { name: markup("client") }).click();
  await page.locator('.request[data-api="JoinGroup"]', { hasText: markup("group") }).first().waitFor();
  assert.equal(await page.locator("img, .injected").count(), 0);
  await page.goBack();
  const coordinator = /broker (\d)/.exec(await page.getByRole("article", { name: markup("group") }).locator(".title").innerText())?.[1];
  await card(page, String(coordinator)).getByRole("link").click();
  await page.locator(".listener", { hasText: markup("client") }).waitFor();
  await page.locator(".requests").getByText(markup("client")).first().waitFor();
  assert.equal(await page.locator("img, .injected").count(), 0);
});

test("a refusal that the producer retries is shown", async (t) => {
  const page = await open(t, browser, playground.url);
  const create = ["--create", "--topic", "strict", "--replica-assignment", "1:3", "--config", "min.insync.replicas=2"];
  await promisify(execFile)(glass, ["topics", "--bootstrap-server", bootstrap, ...create], { timeout: patience });
  await card(page, "3").getByRole("button", { name: "Stop" }).click();
  await page.getByRole("group", { name: "strict-0" }).getByText("below min ISR").waitFor();
  await page.getByRole("form", { name: "Producer" }).getByLabel("Topic").fill("strict");
  await press(page, "Produce").click();
  await page.getByRole("log").getByText("A broker answered NOT_ENOUGH_REPLICAS").waitFor();
  await card(page, "3").getByRole("button", { name: "Start" }).click();
  await page.locator('.replica.out[data-key="3"]').first().waitFor({ state: "detached" });
});

test("open, aborted and committed records are told apart, up to the last stable offset", async (t) => {
  const page = await open(t, browser, playground.url);
  const create = ["--create", "--topic", "ledger", "--partitions", "1"];
  await promisify(execFile)(glass, ["topics", "--bootstrap-server", bootstrap, ...create], { timeout: patience });
  const partition = page.getByRole("group", { name: "ledger-0" });
  await partition.getByRole("button").click();
  assert.doesNotMatch(await page.locator(".topics").innerText(), /LSO/);

  const teller = execFile(glass, ["worker", "--bootstrap-server", bootstrap, "--transactional-id", "teller", "--command-property", "transaction.timeout.ms=600000"]);
  t.after(() => teller.kill("SIGKILL"));
  teller.stdin?.write("ledger paid\ncommit\nledger dropped\nabort\nledger pending\n");
  await partition.locator(".replica", { hasText: /LSO 4\s*HW 5\s*LEO 5/ }).nth(2).waitFor();
  const row = (/** @type {RegExp} */ name) => partition.getByRole("row", { name }).waitFor();
  await Promise.all([/^0 null paid producer \d+ committed$/, /^1 COMMIT marker/, /^2 null dropped .* aborted$/, /^3 ABORT marker/].map(row));
  await row(/^4 null pending .* open above LSO$/);
  await press(page, "한국어").click();
  await Promise.all([/^0 null paid 프로듀서 \d+ 커밋됨$/, /^1 COMMIT 마커/, /^2 null dropped .* 중단됨$/, /^3 ABORT 마커/].map(row));
  await row(/^4 null pending .* 진행 중 LSO 위$/);
  const held = partition.locator(".leader i.unstable");
  await held.waitFor();

  teller.stdin?.end("commit\n");
  await partition.locator(".replica", { hasText: /LSO 6\s*HW 6/ }).nth(2).waitFor();
  await row(/^4 null pending .* 커밋됨$/);
  await held.waitFor({ state: "detached" });

  const internal = page.locator('.topic[data-key="__transaction_state"]');
  assert.equal(await internal.count(), 0);
  await page.getByLabel("__consumer_offsets, __transaction_state").check();
  await internal.waitFor();
});

test("another origin cannot press a button", async () => {
  const body = JSON.stringify({ name: "kill", node: 1 });
  const response = await fetch(`${playground.url}api/action`, { method: "POST", body, headers: { Origin: "http://localhost:1" } });
  assert.equal(response.status, 403);
  assert.doesNotMatch(await (await fetch(`${playground.url}api/cluster`)).text(), /You killed node/);
});

test("killing a leader shows the new leader and the reason", async (t) => {
  const page = await open(t, browser, playground.url);
  const partition = page.getByRole("group", { name: "orders-0" });
  const old = String(await partition.locator(".replica.leader").getAttribute("data-key"));

  // By keyboard: the focus must outlive every drawing of the page.
  await card(page, old).getByRole("button", { name: "Kill" }).focus();
  await page.keyboard.press("Enter");
  await card(page, old).getByText("not running").waitFor();
  await partition.locator(`.replica.out.stale[data-key="${old}"]`).waitFor();
  const successor = await partition.locator(".replica.leader").getAttribute("data-key");
  assert.notEqual(successor, old);
  await page.locator('[data-kind="broker-fenced"]', { hasText: `broker ${old} ` }).last().waitFor();
  const reason = page.locator('[data-kind="leader-elected"]', { hasText: "orders-0" }).last();
  await reason.getByText(`broker ${successor} leads orders-0: it is the first of the assignment`).waitFor();
  assert.match(await reason.innerText(), /that is unfenced and in the ISR/);

  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await partition.locator(`.replica:not(.out):not(.stale)[data-key="${old}"]`).waitFor();

  await press(page, "한국어").click();
  await reason.getByText(`${successor}번 브로커가 orders-0 파티션의 리더가 됩니다`).waitFor();
  const [book] = await Promise.all([page.waitForEvent("popup"), reason.locator("a.source").click()]);
  await book.waitForURL(/\/book\/ko\/source\/broker\/controller\/\w+\.go\.html#L\d+$/);
  assert.match(await book.locator(":target").innerText(), /leader-elected/);
  await reason.getByRole("link", { name: "12장" }).click();
  await book.getByRole("heading", { name: "12. 복제" }).waitFor();
});

test("on a phone, a frozen broker is shown as not answering", async (t) => {
  const page = await open(t, browser, playground.url, { locale: "ko-KR", viewport: { width: 360, height: 740 }, hasTouch: true });
  await card(page, "2").getByRole("button", { name: "멈춤" }).tap();
  await card(page, "2").getByText(/\d+초째 응답 없음/).waitFor();
  await page.locator('.replica.stale[data-key="2"]').first().waitFor();
  await card(page, "2").getByRole("button", { name: "재개" }).tap();
  await card(page, "2").getByText("실행 중").waitFor();

  for (const language of ["English", "한국어"]) {
    await press(page, language).tap();
    for (const [tab, part] of [["cluster", ".group"], ["clients", ".client"], ["inside", ".requests"], ["timeline", ".event"]]) {
      await page.locator(`.to-${tab}`).tap();
      await page.locator(part).last().waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, `${tab} in ${language}`);
    }
  }
});

test("a second playground names the port that it cannot have", async () => {
  const second = promisify(execFile)(glass, ["playground", "--listen", "0", "--bind", "127.0.0.1", "--port", bootstrap.split(":")[1]], { timeout: patience });
  await assert.rejects(second, /broker 1 cannot have its address: .*address already in use; --port/);
});

test("Ctrl-C leaves no process and no folder, and the page says so", async (t) => {
  const page = await open(t, browser, playground.url);
  await page.locator(".node.up").nth(2).waitFor();
  const pids = [...(await page.locator(".cards").innerText()).matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));
  const folder = String(/Data and logs +(.+)/.exec(playground.output())?.[1]);
  assert(pids.length === 3 && existsSync(folder));

  assert.equal(await playground.stop(), 0);
  for (const pid of pids) assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
  assert(!existsSync(folder));
  await page.getByRole("alert").getByText("glass does not answer").waitFor();
});
