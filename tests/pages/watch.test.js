import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch, open, patience, serve } from "./harness.js";
import { record, shoot, told } from "./live.js";

/** @import {Stage} from "../../internal/live/page/types.js" */

test("WATCH=1 shows a lab's cluster, without buttons", async (t) => {
  const lab = await serve(["lab", "1"], { WATCH: "1", GLASS_LISTEN: "0" });
  t.after(lab.stop);
  const browser = await launch();
  const page = await open(t, browser, lab.url);
  t.after(() => browser.close());
  await page.getByRole("heading", { name: "Lab 1:" }).waitFor();
  await page.getByText("No node has been started yet.").waitFor();

  lab.pressEnter();
  await page.getByRole("log").getByText("The lab sends SIGKILL to node 1.").waitFor();
  await page.locator('[data-kind="started"]').nth(1).waitFor(); // the lab restarts its node
  await page.locator(".replica.leader:not(.stale)", { hasText: /LEO [1-9]/ }).first().waitFor();
  assert.equal(await page.locator("form, .node button").count(), 0);
  const pressed = await fetch(`${lab.url}api/action`, { method: "POST", body: JSON.stringify({ name: "kill", node: 1 }) });
  assert.equal(pressed.status, 405);

  lab.pressEnter();
  assert.equal(await lab.status, 0, lab.output());
});

test("with STEP=1 a projector has the step, its result and what it changes, and no signal before it is sent", async (t) => {
  const lab = await serve(["lab", "7"], { WATCH: "1", STEP: "1", GLASS_LISTEN: "0" }, true);
  t.after(lab.stop);
  const browser = await launch();
  const page = await open(t, browser, lab.url, { viewport: { width: 1280, height: 720 } });
  t.after(() => browser.close());
  const stage = page.locator(".stage");

  let answered = 0;
  /** Presses Enter at each of the lab's prompts, up to one that comes while this is true of its stage. @param {(stage: Stage) => boolean} wanted */
  async function goOnUntil(wanted) {
    for (const began = Date.now(); Date.now() - began < 3 * patience; await setTimeout(20)) {
      if ((lab.output().match(/press Enter/gi) ?? []).length === answered) continue;
      const { stage: now } = await (await fetch(`${lab.url}api/cluster?after=99999`)).json();
      if (!now.paused) continue;
      if (wanted(now)) return now;
      answered++;
      lab.pressEnter();
    }
    assert.fail(lab.output());
  }

  // The lab has made its checks, and has neither a command nor a question to wait with.
  const checked = await goOnUntil(({ results, kind }) => Boolean(results) && kind === "");
  await stage.getByText(checked.results.at(-1).text.en).waitFor();
  await stage.getByText("waits for Enter").waitFor();
  assert.match(lab.output().slice(-100), /The page shows the result/);

  await goOnUntil(({ kind, text }) => kind === "next" && /^kill \d+ # C$/.test(text.en));
  await stage.locator('[data-kind="next"]', { hasText: "# C" }).waitFor();
  await stage.locator(".result").first().waitFor();
  assert.equal(await told(page, "The lab sends SIGTERM to C.").count(), 0);
  // The last thing to change was this group, which lies below the topics.
  const group = page.getByRole("article", { name: "billing" });
  await group.getByRole("link", { name: "B", exact: true }).waitFor({ state: "detached" });
  await page.waitForFunction(() => {
    const [step, head, changed] = [".stage", ".head", '.group[data-key="billing"]'].map((one) => document.querySelector(one)?.getBoundingClientRect());
    return step && head && changed && scrollY > 0 && step.top >= 0 && changed.top >= head.bottom && changed.bottom <= innerHeight;
  });
  const sizes = await page.locator(".stage p, .group td, .scroller p").evaluateAll((all) => all.map((one) => parseFloat(getComputedStyle(one).fontSize)));
  assert(Math.min(...sizes) >= 17, String(sizes));
  await shoot(page, "lab-result");

  const dead = await record(page, ".member.dead .name");
  await goOnUntil(({ kind, text }) => kind === "next" && text.en.startsWith("kill -CONT"));
  await told(page, "The lab sends SIGTERM to C.").waitFor();
  assert.deepEqual(await dead(), ["Y"], "C has left, and D is only frozen");
  await shoot(page, "lab-later");
});
