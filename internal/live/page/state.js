// All that the page knows, and the reader's choices. Every drawing starts from here.

/** @import {About, Entry, Inside, LogRecord, Panel, Sample, Stage, Story, Text, Trial, View} from "./types.js" */

const noPages = { page: 0, size: 0, found: 0, total: 0 };

export const state = {
  /** @type {About} */ about: { run: "", title: { en: "", ko: "" }, language: "", chapters: [] },
  /** @type {View} */ view: { partitionPaging: noPages, groupPaging: noPages, clientPaging: noPages, transactions: false },
  /** @type {Panel | undefined} */ panel: undefined,
  /** @type {Stage | undefined} */ stage: undefined,
  /** @type {Entry[]} */ entries: [],
  /** @type {Map<string, string>} */ clientIds: new Map(), // of the members that have been shown, by member id
  /** @type {Sample[]} */ history: [],
  /** @type {{client: number, story?: Story} | undefined} */ followed: undefined,
  /** @type {{node: number, inside: Inside} | undefined} */ looked: undefined,
  /** @type {LogRecord[] | undefined} */ records: undefined,
  /** @type {LogRecord | undefined} */ whole: undefined,
  /** @type {Text | undefined} */ refusal: undefined,
  connected: true,

  /** @type {"en" | "ko"} */ language: "en",
  /** @type {{topic: string, index: number} | undefined} */ opened: undefined,
  /** @type {Trial | undefined} */ trial: undefined,
  focus: { find: "", partitions: 0, groups: 0, clients: 0 },
  request: "",
  guideOpen: localStorage.getItem("glass-guide") !== "closed",
  creating: false,
  showIdle: false,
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

/** @param {Text} text */
export function say(text) {
  return text[state.language];
}

/**
 * Changes the state, and draws the page again.
 * @param {Partial<typeof state>} changes
 */
export function change(changes) {
  Object.assign(state, changes);
  dispatchEvent(new Event("statechange"));
}

/** The address says what is shown: #cluster, #timeline, #inside-2 for a node, or #clients-7 for a client. */
export function place() {
  const [name, id] = location.hash.slice(1).split("-");
  const nodes = state.view.nodes ?? [];
  return {
    tab: ["clients", "inside", "timeline"].includes(name) ? name : "cluster",
    client: name === "clients" && id ? Number(id) : undefined,
    node: /** @type {typeof nodes[0] | undefined} */ (nodes.find((node) => name === "inside" && String(node.id) === id) ?? nodes[0]),
  };
}

/**
 * The start of its random part tells a member's id from the others. A classic one begins
 * with its client.id. One of the consumer protocol is random throughout, and is given it here.
 * @param {string} text
 */
export function shorten(text) {
  return text
    .replace(/-([0-9a-f]{4})[0-9a-f]{4}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "-$1…")
    .replace(/[\w+/-]{22}/g, (id) => (state.clientIds.has(id) ? `${state.clientIds.get(id)} (${id.slice(0, 4)}…)` : id));
}

/**
 * A name is quoted if a space at its end would make it look like another.
 * @param {string} name
 */
export function distinct(name) {
  return name === name.trim() ? name : `“${name}”`;
}
