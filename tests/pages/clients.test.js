// What the live view says of clients, groups and topics. The tests share a cluster, and run in order.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { launch, open } from "./harness.js";
import { card, press, produce, record, shoot, startPlayground, told } from "./live.js";

/** @import {Browser, Page} from "playwright-core" */
/** @import {TestContext} from "node:test" */

/** @type {import("./live.js").Playground} */
let playground;
/** @type {Browser} */
let browser;

before(async () => {
  browser = await launch();
  playground = await startPlayground("group.consumer.min.heartbeat.interval.ms=300", "group.consumer.heartbeat.interval.ms=300");
});

after(() => Promise.all([browser?.close(), playground?.stop()]));

/** @type {(t: TestContext, name: string, group: string, topic: string, ...properties: string[]) => import("node:child_process").ChildProcess} */
const worker = (t, name, group, topic, ...properties) => playground.spawn(t, "worker", "--name", name, "--group", group, "--topic", topic,
  "--commit", "sync", ...["heartbeat.interval.ms=300", ...properties].flatMap((property) => ["--command-property", property]));

/** @type {(page: Page, id: string) => import("playwright-core").Locator} */
const group = (page, id) => page.getByRole("article", { name: id, exact: true });

/** @type {(page: Page, name: string) => Promise<void>} */
async function follow(page, name) {
  await page.locator(".to-clients").click();
  await page.locator(".clients").getByRole("link", { name, exact: true }).click();
}

/** @type {(page: Page, name: RegExp) => Promise<void>} */
const began = (page, name) => page.locator(".beginnings").getByRole("row", { name }).waitFor();

test("a topic is created from the page, and an acknowledgement names its partition and offset", async (t) => {
  const page = await open(t, browser, playground.url);
  await page.locator(".topic").waitFor();
  await shoot(page, "first-visit");
  const form = page.getByRole("form", { name: "New topic" });
  for (const replicas of ["4", "2"]) {
    await press(page, "New topic").click();
    await form.getByLabel("Name").fill("story");
    await form.getByLabel("Partitions").fill("2");
    await form.getByLabel("Replicas").fill(replicas);
    if (replicas === "2") await shoot(page, "new-topic");
    await press(form, "Create").click();
    await told(page, /Topic story was not created: INVALID_REPLICATION_FACTOR\. Each replica needs a broker/).waitFor();
  }
  await page.locator('.topic[data-key="story"] .replica', { hasText: "LEO 0" }).nth(3).waitFor();
  assert.equal(await page.locator('.topic[data-key="story"] .replica').count(), 4);
  await produce(page, { Topic: "story" });
  await told(page, "partition 0 at offsets 0 to 4, partition 1 at offsets 0 to 4.").waitFor();
});

test("a consumer's story has its requests in order, and outlasts it", async (t) => {
  const page = await open(t, browser, playground.url);
  const reader = worker(t, "first", "readers", "story", "auto.offset.reset=earliest");
  await group(page, "readers").getByRole("link", { name: "first" }).click();
  for (const index of [0, 1]) {
    await began(page, new RegExp(`story-${index} 0 Its group has no commit there, .* the start of the log`));
    await page.locator('[data-api="Fetch"]').getByText(new RegExp(`story-${index} from offset 0: \\d+ bytes \\(HW 5\\)`)).waitFor();
    await page.locator('[data-api="OffsetCommit"]').getByText(`story-${index} offset 5`).first().waitFor();
    await told(page, `first begins story-${index} at offset 0. Its group has no commit`).waitFor();
  }
  reader.kill("SIGTERM");
  await page.locator(".story .title").getByText("disconnected").waitFor();
  const apis = await page.locator(".request").evaluateAll((all) => all.map((line) => line.dataset.api));
  assert.match(apis.join(" "), /Metadata .*JoinGroup .*SyncGroup .*OffsetFetch .*ListOffsets .*\bFetch .*OffsetCommit .*LeaveGroup/);
  assert.match(await page.locator(".request").first().innerText(), /Bootstrap/);
  assert.equal(await page.locator(".story h2").innerText(), "first", "all of its connections are taken for one client's");
  await shoot(page, "story");
});

test("each partition says whether it began at its commit, or the commit was out of range", async (t) => {
  const page = await open(t, browser, playground.url);
  await produce(page, { Topic: "story" });
  await told(page, "partition 1 at offsets 5 to 9.").waitFor();
  const folder = await mkdtemp(path.join(tmpdir(), "glass-pages-"));
  t.after(() => rm(folder, { recursive: true }));
  const file = path.join(folder, "offsets.json");
  await writeFile(file, JSON.stringify({ version: 1, partitions: [{ topic: "story", partition: 1, offset: 7 }] }));
  await playground.run("delete-records", "--offset-json-file", file);

  worker(t, "second", "readers", "story", "auto.offset.reset=latest");
  await follow(page, "second");
  await began(page, /story-0 5 That is its group's commit/);
  await began(page, /story-1 10 Its group's commit, offset 5, is out of range, .* the end of the log/);
  await page.locator('.refused[data-api="Fetch"]').getByText("story-1 from offset 5 OFFSET_OUT_OF_RANGE").waitFor();
  await told(page, /second begins story-1 at offset 10\. .* out of range/).waitFor();
  await page.getByLabel("Routine events too").check();
  assert.doesNotMatch(await page.getByRole("log").innerText(), /resumes \S+ at its commit/);
  await shoot(page, "out-of-range");
});

test("clients with one client.id are told apart, and a consumer without a group appears", async (t) => {
  const page = await open(t, browser, playground.url);
  worker(t, "twin", "left", "story");
  await group(page, "left").getByText("story-0, story-1").waitFor();
  worker(t, "twin", "right", "story", "auto.offset.reset=earliest");
  await group(page, "right").getByRole("link", { name: "twin #2" }).click();
  await began(page, /story-1 7 .* the start of the log/);
  assert.doesNotMatch(await page.locator(".story").innerText(), /left|latest/);
  await follow(page, "twin #1");
  await began(page, /story-1 10 .* the end of the log/);
  assert.doesNotMatch(await page.locator(".story").innerText(), /right|earliest/);

  playground.spawn(t, "console-consumer", "--topic", "story", "--partition", "0", "--offset", "3");
  await page.locator(".to-cluster").click();
  await page.locator(".alone .member", { hasText: "story-0 at 10" }).getByRole("link").click();
  await began(page, /story-0 3 No broker gave it that offset/);
  await page.locator(".to-clients").click();
  await shoot(page, "clients");
});

test("a refused Produce says so wherever it is shown", async (t) => {
  const page = await open(t, browser, playground.url);
  await playground.run("topics", "--create", "--topic", "keyed", "--replica-assignment", "1", "--config", "cleanup.policy=compact");
  await produce(page, { Topic: "keyed" });
  await told(page, /for keyed-0 were refused with INVALID_RECORD, and not written\. .* needs a key/).first().waitFor();
  await card(page, "1").getByRole("link").click();
  await page.locator(".requests .refused", { hasText: /keyed-0 \d+ record\(s\) INVALID_RECORD/ }).waitFor();
  await shoot(page, "inside");
  await follow(page, "producer-acks-all");
  await page.locator('.refused[data-api="Produce"]', { hasText: /keyed-0 \d+ record\(s\) INVALID_RECORD/ }).first().waitFor();
  await page.locator('[data-api="Produce"]:not(.refused)', { hasText: /story-1 \d record\(s\) written at offset/ }).first().waitFor();
});

test("a rebalance shows who owns nothing and who is awaited, and only a member that did not leave is dead", async (t) => {
  const page = await open(t, browser, playground.url);
  const crew = group(page, "crew");
  const dead = await record(page, '.group[data-key="crew"] .dead .name');
  const session = "session.timeout.ms=600000";
  const [steady, frozen] = ["steady", "frozen"].map((name) => worker(t, name, "crew", "orders", session));
  for (const name of ["steady", "frozen"]) await crew.getByRole("row", { name: new RegExp(`^orders-\\d ${name} – 0 –$`) }).first().waitFor();
  await crew.getByText("LAG –: there is no commit yet").waitFor();
  const generation = Number(/generation (\d+)/.exec(await crew.innerText())?.[1]);

  frozen.kill("SIGSTOP");
  const late = worker(t, "late", "crew", "orders", session);
  await crew.locator(".member", { hasText: /steady\s*owns nothing/ }).waitFor();
  await crew.locator(".member", { hasText: /frozen\s*orders-\d.*has yet to join again/ }).waitFor();
  await crew.getByRole("row", { name: /^orders-\d nobody / }).first().waitFor();
  const left = page.locator(".waits li", { hasText: "Group crew is rebalancing, and waits for frozen to" }).locator(".left");
  const seconds = parseInt(await left.innerText(), 10);
  await left.filter({ hasNotText: `${seconds} s` }).waitFor();
  assert(parseInt(await left.innerText(), 10) < seconds && seconds <= 300);
  await shoot(page, "rebalance");
  const coordinator = String(/broker (\d)/.exec(await crew.innerText())?.[1]);
  await follow(page, "late");
  await page.locator('[data-api="JoinGroup"]', { hasText: "no answer yet" }).waitFor();
  await page.locator(".to-cluster").click();

  frozen.kill("SIGCONT");
  await crew.getByText(`generation ${generation + 1} `).waitFor();
  await crew.getByRole("row", { name: /^orders-\d late / }).waitFor();
  steady.kill("SIGTERM");
  await once(steady, "exit");
  await crew.getByRole("link", { name: "steady" }).waitFor({ state: "detached" });
  late.kill("SIGKILL");
  await crew.getByText("dead, and still a member").waitFor();
  assert.deepEqual(await dead(), ["late"]);

  await card(page, coordinator).getByRole("link").click();
  await page.locator('.requests [data-key="JoinGroup late"]', { hasText: "Asks to join group crew" }).waitFor();
});

test("a group of the consumer protocol shows its epochs, its targets and what a hand-over waits for", async (t) => {
  const page = await open(t, browser, playground.url);
  const modern = group(page, "modern");
  /** @type {(name: string, ...more: string[]) => import("node:child_process").ChildProcess} */
  const member = (name, ...more) => playground.spawn(t, "worker", "--name", name, "--group", "modern", "--topic", "story", ...more,
    ...["group.protocol=consumer", "auto.offset.reset=earliest"].flatMap((property) => ["--command-property", property]));
  // It gives a partition up only when it polls, and it is busy with its first record.
  member("slow", "--work-ms", "600000");
  await told(page, /slow begins story-\d at offset/).first().waitFor();
  await modern.locator(".member", { hasText: /slow\s*story-0, story-1/ }).waitFor();
  const epoch = Number(/consumer protocol · group epoch (\d+)/.exec(await modern.innerText())?.[1]);

  member("quick");
  await modern.getByText(`group epoch ${epoch + 1} `).waitFor();
  await modern.locator(".member", { hasText: new RegExp(`slow\\s*story-0, story-1\\s*epoch ${epoch}\\s*target: \\[story-\\d\\]\\s*giving up 1`) }).waitFor();
  await modern.locator(".member", { hasText: new RegExp(`quick\\s*owns nothing.*epoch ${epoch + 1}.*waiting for 1`) }).waitFor();
  await modern.getByRole("row", { name: /^story-\d slow → quick / }).waitFor();
  await page.locator(".waits li", { hasText: /^\d+ sGroup modern waits for slow to give up story-\d\./ }).waitFor();
  await told(page, /slow \(.{4}…\) of group modern/).first().waitFor();
  await modern.scrollIntoViewIfNeeded();
  await shoot(page, "hand-over");
  await modern.getByRole("link", { name: "slow" }).click();
  await page.locator('[data-api="ConsumerGroupHeartbeat"]', { hasText: `Its epoch is ${epoch}.` }).getByText("story-1 assigned").first().waitFor();
});

test("spaces and emoji stay as they are, and a long value can be seen whole", async (t) => {
  const page = await open(t, browser, playground.url);
  const consumer = page.getByRole("form", { name: "Consumer" });
  await consumer.getByLabel("Topic").fill("words");
  await consumer.getByLabel("Group").fill("two  spaces ");
  await press(page, "Add a consumer").click();
  await page.locator(".group .member", { hasText: /worker-1\s*words-0/ }).waitFor();
  assert.equal(await page.locator(".member", { hasText: "worker-1" }).count(), 1);
  assert.equal(await page.locator(".group", { hasText: "worker-1" }).locator("h3").innerText(), "two  spaces");

  const [key, value] = ["a   b\u3000👩\u200d💻", `${"가나다 ".repeat(100)}끝`];
  await produce(page, { Topic: "words", Key: key, Value: value });
  const filled = page.locator('.topic[data-key="words"] .partition', { hasText: "LEO 10" });
  await filled.getByRole("button").click();
  assert.equal(await filled.locator("code").first().innerText(), key);
  await press(filled, "Show whole").last().click();
  assert.equal(await filled.locator(".whole code").last().innerText(), value);
  await shoot(page, "records");

  const dead = await record(page, '.group[data-key="two  spaces"] .dead');
  await press(page, "Stop worker-1").click();
  await page.locator(".member", { hasText: "worker-1" }).waitFor({ state: "detached" });
  assert.deepEqual(await dead(), []);
});

test("a stream keeps its settings and count over a reload, and a deleted topic stays deleted", async (t) => {
  const page = await open(t, browser, playground.url);
  const form = page.getByRole("form", { name: "Producer" });
  const topic = page.locator('.topic[data-key="brief"]');
  await produce(page, { Topic: "brief" });
  await told(page, "You sent 10 record(s) to brief").waitFor();
  await page.getByRole("form", { name: "Consumer" }).getByLabel("Topic").fill("brief");
  await press(page, "Add a consumer").click();
  await form.getByLabel("acks").selectOption("1");
  await produce(page, { Key: "k", Value: "v" }, "Keep producing");
  await press(form, "Stop producing").waitFor();

  await page.reload();
  await form.getByText(/Producing to brief, acks=1, key k · \d+ sent, [3-9] acknowledged|\d\d acknowledged/).waitFor();
  assert.deepEqual(await Promise.all(["Topic", "Key", "Value", "acks"].map((label) => form.getByLabel(label).inputValue())), ["brief", "k", "v", "1"]);
  await page.locator('.chart[data-key="throughput"] b', { hasText: /^[1-9]/ }).waitFor();
  await press(form, "Stop producing").click();
  await told(page, /You stopped the stream after \d+ record/).waitFor();
  await press(form, "Keep producing").click();
  await group(page, "billing").getByText("brief-0, brief-1, brief-2").waitFor();

  await playground.run("topics", "--delete", "--topic", "brief");
  await told(page, "The stream to brief has stopped: the topic was deleted.").waitFor();
  // The topic used to come back when one of the page's own clients next asked about it.
  for (const client of ["producer-acks-all", "worker-2"]) {
    await follow(page, client);
    await page.locator('[data-api="Metadata"]', { hasText: /UNKNOWN_TOPIC/ }).first().waitFor();
  }
  await page.locator(".to-cluster").click();
  assert.equal(await topic.count(), 0);
  assert.equal(await told(page, /topic-created.*topic brief /).count(), 1);
  await press(page, "Stop worker-2").click();

  await form.getByLabel("acks").selectOption("all");
  await produce(page, { Topic: "brief", Key: "k" });
  await told(page, /You sent 10 record\(s\) to brief, .*: partition \d at offsets 0 to 9\./).waitFor();
});

test("the chart of lag follows a group that has stopped reading", async (t) => {
  const page = await open(t, browser, playground.url);
  const lag = page.locator('.chart[data-key="lag"]');
  const total = () => page.locator(".group td.number:nth-child(5)").allInnerTexts().then((all) => all.reduce((sum, one) => sum + (Number(one) || 0), 0));
  await produce(page, { Topic: "story" });
  for (const index of [0, 1]) await group(page, "readers").getByRole("row", { name: new RegExp(`^story-${index} \\S+ \\d+ 15 [1-9]`) }).waitFor();
  await lag.locator("b").getByText(String(await total()), { exact: true }).waitFor();
  assert.match(String(await lag.locator("path").getAttribute("d")), /^M[\d. ]+L/);
  await lag.scrollIntoViewIfNeeded();
  await shoot(page, "charts");
});

test("past the page's limits the active ones are shown, and the rest can be reached", async (t) => {
  const page = await open(t, browser, playground.url);
  await playground.run("topics", "--create", "--topic", "a-wide", "--partitions", "125", "--replication-factor", "1");
  const idle = Array.from({ length: 21 }, (_, i) => ["--group", `a-idle-${String(i).padStart(2, "0")}`]).flat();
  await playground.run("consumer-groups", "--reset-offsets", ...idle, "--topic", "story:0", "--to-earliest", "--execute");
  worker(t, "busy", "z-busy", "z-busy");
  await produce(page, { Topic: "z-busy" });
  await page.getByText(/1 to 20 of \d+ groups, the active ones first/).waitFor();
  await group(page, "z-busy").getByText("Stable").waitFor();
  await page.getByRole("group", { name: "z-busy-2" }).waitFor();
  assert.equal(await page.locator(".partition").count(), 120);

  const hidden = page.getByRole("group", { name: "a-wide-124" });
  assert.equal(await hidden.count(), 0);
  await press(page.locator('[data-list="partitions"]'), "Next").click();
  await hidden.waitFor();
  await page.getByLabel("Find by name").fill("idle-20");
  await page.getByText(/1 of \d+ groups match/).waitFor();
  await group(page, "a-idle-20").waitFor();
  await page.getByLabel("Find by name").fill("a-wide-124");
  await page.getByText(/1 of \d+ partitions match/).waitFor();
  await hidden.getByRole("button").click();
  await hidden.getByText("The leader's log is empty.").waitFor();
  await shoot(page, "found");
});
