// All that the page knows, and the reader's choices. Every drawing starts from here.

/** @import {About, Entry, Inside, LogRecord, Panel, Text, View} from "./types.js" */

export const state = {
  /** @type {About} */ about: { run: "", title: { en: "", ko: "" }, language: "", chapters: [] },
  /** @type {View} */ view: { omitted: 0, transactions: false },
  /** @type {Panel | undefined} */ panel: undefined,
  /** @type {Entry[]} */ entries: [],
  /** @type {{node: number, inside: Inside} | undefined} */ looked: undefined,
  /** @type {LogRecord[] | undefined} */ records: undefined,
  /** @type {Text | undefined} */ refusal: undefined,
  connected: true,

  /** @type {"en" | "ko"} */ language: "en",
  /** @type {{topic: string, index: number} | undefined} */ opened: undefined,
  request: "",
  showRoutine: false,
  showInternal: false,
};

/**
 * Picks the reader's language.
 * @param {string} en
 * @param {string} ko
 */
export function t(en, ko) {
  return state.language === "ko" ? ko : en;
}

/**
 * Changes the state, and draws the page again.
 * @param {Partial<typeof state>} changes
 */
export function change(changes) {
  Object.assign(state, changes);
  dispatchEvent(new Event("statechange"));
}

/** The address says what is shown: #cluster, #timeline, or #inside-2 for a node. */
export function place() {
  const [name, id] = location.hash.slice(1).split("-");
  const nodes = state.view.nodes ?? [];
  return {
    tab: ["inside", "timeline"].includes(name) ? name : "cluster",
    node: /** @type {typeof nodes[0] | undefined} */ (nodes.find((node) => String(node.id) === id) ?? nodes[0]),
  };
}

/**
 * A member's id ends with a UUID, of which the start tells members apart.
 * @param {string} text
 */
export function shorten(text) {
  return text.replace(/-([0-9a-f]{4})[0-9a-f]{4}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "-$1…");
}
