// What was decided, by whom and why, oldest first.
import { chapterLink, sourceLink } from "./book.js";
import { h } from "./dom.js";
import { change, shorten, state, t } from "./state.js";

/** @import {Entry} from "./types.js" */

const shownEntries = 200;

/** Each voter logs an election, and one line is enough for all of them. */
function lines() {
  /** @type {{entry: Entry, nodes: number[]}[]} */
  const merged = [];
  for (const entry of state.entries.filter(({ routine }) => state.showRoutine || !routine)) {
    const { node } = entry;
    const same = node === undefined ? undefined : merged.slice(-20).find((line) =>
      line.entry.text.en === entry.text.en && entry.time - line.entry.time < 2000 && !line.nodes.includes(node));
    if (same && node !== undefined) same.nodes.push(node);
    else merged.push({ entry, nodes: node === undefined ? [] : [node] });
  }
  return merged.slice(-shownEntries);
}

export function timeline() {
  return h("aside.timeline", { id: "timeline", tabindex: -1, "aria-labelledby": "timeline-title" },
    h("div.heading", {},
      h("h2", { id: "timeline-title" }, t("Timeline", "타임라인")),
      h("label.check", {},
        h("input", { type: "checkbox", checked: state.showRoutine, onchange: () => change({ showRoutine: !state.showRoutine }) }),
        t("Routine events too", "일상적인 이벤트도 보기"))),
    h("div.scroller", { tabindex: 0, role: "log", "aria-labelledby": "timeline-title" }, h("ol", {}, lines().map(line))));
}

/** @param {{entry: Entry, nodes: number[]}} line */
function line({ entry, nodes }) {
  const time = h("time", {}, clock(entry.time));
  const text = h("p", {}, shorten(entry.text[state.language]));
  const attributes = { "data-key": entry.id, "data-level": entry.level, "data-kind": entry.kind };
  const chapter = entry.chapter !== undefined && chapterLink(entry.chapter);
  if (!entry.kind) return h("li.note", attributes, time, text, chapter && h("div.links", {}, chapter));
  const who = nodes.toSorted((a, b) => a - b).join(", ");
  return h("li.event", attributes,
    h("div.meta", {}, time, h("b", {}, entry.kind), who && h("span", {}, t(`node ${who}`, `노드 ${who}`))),
    text,
    h("div.links", {}, entry.source && sourceLink(entry.source), chapter));
}

/** The newest line, for a screen too narrow to have the timeline beside the cluster. */
export function latest() {
  const entry = state.entries.findLast(({ routine }) => !routine);
  return entry && h("a.latest", { href: "#timeline" }, h("time", {}, clock(entry.time)), " ", shorten(entry.text[state.language]));
}

const timeOfDay = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 1 });

/** @param {number} milliseconds */
export function clock(milliseconds) {
  return timeOfDay.format(milliseconds);
}
