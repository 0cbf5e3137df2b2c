import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, open, serve } from "./harness.js";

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
