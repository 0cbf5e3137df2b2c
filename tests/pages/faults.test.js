// The guided experiments, and what the live view says while nodes fail. The tests share a cluster, and run in order.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch, open } from "./harness.js";
import { card, press, produce, record, shoot, startPlayground, told } from "./live.js";

/** @import {Browser, Page} from "playwright-core" */

/** @type {import("./live.js").Playground} */
let playground;
/** @type {Browser} */
let browser;

before(async () => {
  browser = await launch();
  playground = await startPlayground();
});

after(() => Promise.all([browser?.close(), playground?.stop()]));

/**
 * Chooses an experiment and a prediction, and gives the way to press its next step.
 * @param {Page} page
 * @param {string} title
 * @param {string} prediction
 */
async function begin(page, title, prediction) {
  const guide = page.getByRole("region", { name: "Experiments" });
  await press(guide, title).click();
  assert.equal(await guide.locator(".primary").count(), 0, "nothing can be pressed before a prediction");
  await press(guide, prediction).click();
  const broker = String(/broker (\d)/.exec(await guide.locator(".primary").innerText())?.[1]);
  return { guide, broker, next: () => guide.locator(".primary").click() };
}

/** @type {(texts: string[]) => number[]} */
const countdown = (texts) => texts.map((text) => parseInt(text, 10)).filter(Boolean);

test("a first visit offers experiments, and the fourth consumer gets nothing", async (t) => {
  const page = await open(t, browser, playground.url);
  const { guide, next } = await begin(page, "Four consumers, three partitions", "A quarter of the records");
  await next();
  await guide.getByText("Wait for Stable").waitFor();
  const four = page.getByRole("article", { name: "four" });
  await four.filter({ has: page.locator(".member").nth(3) }).getByText("nothing to read").waitFor();
  await page.waitForFunction(() => Number(document.querySelector('.group[data-key="four"]')?.getBoundingClientRect().bottom) <= innerHeight);
  await shoot(page, "experiment");
  await next();
  await four.getByRole("row", { name: /^orders-\d worker-\d 1 1 0$/ }).nth(2).waitFor();
  await guide.getByText("Not as you predicted. Nothing.").waitFor();
  for (const n of [2, 3, 4]) await press(page, `Stop worker-${n}`).click();

  await press(guide, "Back").click();
  await press(guide, "Close").click();
  await page.reload();
  await four.waitFor();
  assert.equal(await guide.count(), 0);
  await press(page, "Experiments").click();
  await guide.waitFor();
});

test("a slow follower holds up acks=all, and the page counts down to its leaving the ISR", async (t) => {
  const page = await open(t, browser, playground.url);
  const { guide, broker, next } = await begin(page, "One slow follower", "Yes");
  const waits = await record(page, `.waits [data-key="isr-${broker}"]`);
  await next();
  await card(page, broker).getByText("slowed").waitFor();
  const took = /within (\d+) ms/.exec(await told(page, /\(acks=all\): partition 0 at offset 1,/).innerText())?.[1];
  assert(Number(took) >= 1900, `acknowledged within ${took} ms`);
  await next();
  await told(page, /\(acks=1\): partition 0 at offset 2,/).waitFor();

  await press(page, "Keep producing").click();
  await page.locator(`.waits [data-key="isr-${broker}"]`).waitFor();
  assert.match(String((await waits())[0]), new RegExp(`^\\d\\d sThe high watermark of .* waits for broker ${broker}.*replica.lag.time.max.ms`));
  await shoot(page, "slow");
  await press(page, "Stop producing").click();
  await next();
  await guide.getByText("As you predicted. Yes.").waitFor();
});

test("a killed leader's session is counted down, and the charts show the missing replicas", async (t) => {
  const page = await open(t, browser, playground.url);
  const { broker, next } = await begin(page, "Kill a leader", "At once");
  const left = await record(page, `.waits [data-key="broker-${broker}"]`);
  await next();
  await card(page, broker).getByText("not running").waitFor();
  await press(page, "Produce").click();
  await shoot(page, "session");
  await card(page, broker).getByText("fenced", { exact: true }).waitFor();
  assert.match((await left())[0], new RegExp(`The controller waits for a heartbeat from broker ${broker}\\.`));
  const seconds = countdown(await left());
  assert(seconds.length > 1 && seconds[0] <= 9 && Number(seconds.at(-1)) < seconds[0], String(seconds));
  await told(page, "You sent 10 record(s) to orders, acknowledged").waitFor(); // the producer outlasts the election
  const chart = page.locator('.chart[data-key="underReplicated"] b');
  await chart.getByText("6", { exact: true }).waitFor();
  await next();
  await chart.getByText("0", { exact: true }).waitFor();
});

test("a leader that is cut off acknowledges a record and then drops it, and a follower claims no more than it knows", async (t) => {
  const page = await open(t, browser, playground.url);
  const partition = page.getByRole("group", { name: "orders-0" });
  const epoch = Number(/epoch (\d+)/.exec(await partition.innerText())?.[1]);
  // In a new leader's epoch the lost record is the only one. The last epoch that both logs have then ends alike in both.
  await playground.run("leader-election", "--election-type", "preferred", "--topic", "orders", "--partition", "0");
  await partition.getByText(`epoch ${epoch + 1}`).waitFor();
  const { broker, next } = await begin(page, "Acknowledged, and lost", "It is refused");
  const end = Number(/LEO (\d+)/.exec(await partition.locator(".leader").innerText())?.[1]);
  await next();
  await told(page, `(acks=1): partition 0 at offset ${end},`).waitFor();
  await partition.locator(`.replica.out[data-key="${broker}"]`, { hasText: `LEO ${end + 1}` }).waitFor();
  await card(page, broker).getByText("running", { exact: true }).waitFor();
  await shoot(page, "cut");
  await next();
  await told(page, `orders-0 is cut from offset ${end + 1} back to ${end}`).getByText("in epochs of which it has no record").waitFor();
  await page.locator(".replica.out").first().waitFor({ state: "detached" });

  const follower = String(await page.locator(".node", { hasText: "voter" }).first().getAttribute("data-key"));
  const [lost, unheard] = ["lost", "unheard"].map((what) => page.locator(`[data-kind="quorum-leader-${what}"]`));
  const lostBefore = await lost.count();
  await press(card(page, follower), "Freeze").click();
  await card(page, follower).getByText(/no answer for ([3-9]|\d\d) s/).waitFor();
  await press(card(page, follower), "Resume").click();
  await card(page, follower).getByText("running", { exact: true }).waitFor();
  // A resumed voter may hear its leader before it misses it. One that is cut off cannot.
  const unheardBefore = await unheard.count();
  await press(card(page, follower), "Cut off").click();
  await unheard.nth(unheardBefore).getByText("The others may still").waitFor();
  await press(card(page, follower), "Reconnect").click();
  assert.equal(await lost.count(), lostBefore);
});

test("a group's coordinator is said to move", async (t) => {
  const page = await open(t, browser, playground.url);
  const old = String(/broker (\d)/.exec(await page.getByRole("article", { name: "four" }).innerText())?.[1]);
  const moves = told(page, `The coordinator of four has moved from broker ${old} to broker`);
  const before = await moves.count();
  await press(card(page, old), "Stop").click();
  await moves.nth(before).waitFor();
  await card(page, old).getByText("not running").waitFor();
  await press(card(page, old), "Start").click();
  await page.locator('.chart[data-key="underReplicated"] b').getByText("0", { exact: true }).waitFor();
  await page.locator(".replica.out, .replica.stale").first().waitFor({ state: "detached" });
});

test("with two of three nodes down a write's fate is not known, and the page says why", async (t) => {
  const page = await open(t, browser, playground.url);
  await playground.run("topics", "--create", "--topic", "spread", "--replica-assignment", "1:2:3,2:3:1");
  await produce(page, { Topic: "spread" });
  await told(page, "You sent 10 record(s) to spread").waitFor();
  for (const id of ["2", "3"]) await press(card(page, id), "Kill").click();
  await page.getByText("No active controller answers.").waitFor();
  await page.locator(".waits").getByText("Broker(s) [2,3] keep their places").waitFor();
  await produce(page, { Topic: "spread" });
  await produce(page, { Topic: "unborn" });

  const controller = "With no active controller, neither the leader nor the ISR can change.";
  const written = told(page, "Whether 5 record(s) for spread-0 were written is not known");
  await written.getByText(`Its leader, broker 1, has records that [2,3] in the ISR have not copied. ${controller}`).waitFor();
  await written.getByRole("link", { name: "Chapter 15" }).waitFor();
  await told(page, /for spread-1 were written is not known.* Its leader, broker 2, does not answer\./).waitFor();
  await told(page, /Whether topic unborn will be created is not known.* There is no active controller/).waitFor();
  assert.doesNotMatch((await page.locator(".note").allInnerTexts()).join(), /dial|does not host|timed out before|127\.0\.0\.1/);
  await shoot(page, "two-down");
  await page.locator(".to-timeline").dispatchEvent("click");
  await shoot(page, "timeline");
  await press(page, "한국어").click();
  await told(page, /spread-1에 보낸 레코드 5개는 기록되었는지 알 수 없습니다.* 리더인 2번 브로커가 응답하지 않습니다/).waitFor();
  await press(page, "English").click();

  // The next controller has not fenced it, so it is its return that takes it out of the ISR.
  await press(card(page, "2"), "Start").click();
  await told(page, "broker 2 is fenced: it is a new process").waitFor();
});
