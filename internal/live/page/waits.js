// What the cluster is waiting for, and for how much longer.
import { chapterLink } from "./book.js";
import { h } from "./dom.js";
import { say, shorten, state, t } from "./state.js";

export function waits() {
  const all = state.connected ? (state.view.waits ?? []) : [];
  return h("ul.waits", { "aria-label": t("Waiting for", "기다리는 중") }, all.map(({ key, text, chapter, leftMs }) =>
    h("li", { "data-key": key }, h("b.left", {}, left(leftMs)), h("p", {}, shorten(say(text)), " ", chapterLink(chapter)))));
}

/** @param {number | undefined} milliseconds */
function left(milliseconds) {
  if (milliseconds === undefined) return "…";
  const seconds = Math.ceil(milliseconds / 1000);
  return seconds > 0 ? t(`${seconds} s`, `${seconds}초`) : t("due", "곧");
}
