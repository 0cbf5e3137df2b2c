// Asks glass for the cluster's state, and tells it which button was pressed.
import { change, place, state } from "./state.js";

/** @import {Entry, Group} from "./types.js" */

const keptEntries = 500;

/**
 * @param {string} path
 * @param {Record<string, string | number>} [query]
 */
async function get(path, query = {}) {
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`api/${path}?${search}`, { signal: AbortSignal.timeout(8000) });
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.json();
}

export async function loadAbout() {
  state.about = await get("about");
}

export async function refreshCluster() {
  const after = Math.max(0, ...state.entries.map((entry) => entry.id));
  const answer = await get("cluster", { after, ...state.focus }).catch(() => undefined);
  if (!answer) return change({ connected: false });
  if (answer.run !== state.about.run) return location.reload();

  /** @type {Entry[]} */
  const all = [...state.entries, ...(answer.entries ?? [])];
  const entries = [true, false].flatMap((routine) => all.filter((entry) => entry.routine === routine).slice(-keptEntries));
  entries.sort((a, b) => a.time - b.time || a.id - b.id);
  for (const group of /** @type {Group[]} */ (answer.view.groups ?? [])) {
    for (const { id, clientId } of group.members ?? []) state.clientIds.set(id, clientId);
  }
  change({ connected: true, view: answer.view, panel: answer.panel, stage: answer.stage, entries });
}

export async function refreshHistory() {
  change({ history: (await get("history").catch(() => undefined)) ?? state.history });
}

/** A story that has been shown stays until the reader leaves it, whatever becomes of the cluster. */
export async function refreshStory() {
  const { client } = place();
  if (client === undefined) return;
  const story = await get("story", { client }).catch(() => undefined);
  if (story || state.followed?.client !== client) change({ followed: { client, story } });
}

export async function refreshInside() {
  const { tab, node } = place();
  if (tab !== "inside" || !node) return;
  const inside = node.status === "up" && (await get("inside", { node: node.id }).catch(() => undefined));
  change({ looked: inside ? { node: node.id, inside } : undefined });
}

/** @param {Record<string, number>} [which] without it, the last few of the partition that is open */
async function getRecords(which) {
  const { opened } = state;
  const partition = state.view.topics?.find((topic) => topic.name === opened?.topic)?.partitions.find(({ index }) => index === opened?.index);
  if (!opened || !partition?.replicas.some((replica) => replica.broker === partition.leader && !replica.stale)) return undefined;
  return get("records", { node: partition.leader, topic: opened.topic, partition: opened.index, ...which }).catch(() => undefined);
}

export async function refreshRecords() {
  const { opened } = state;
  const records = await getRecords();
  if (opened && state.opened === opened) change({ records });
}

/** @param {number} offset */
export async function loadWhole(offset) {
  const { opened } = state;
  const records = await getRecords({ offset });
  if (state.opened === opened) change({ whole: records?.[0] });
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} details
 * @returns {Promise<boolean>} whether glass took it
 */
export async function act(name, details) {
  try {
    const response = await fetch("api/action", { method: "POST", body: JSON.stringify({ name, ...details }) });
    change({ refusal: response.ok ? undefined : await response.json() });
    return response.ok;
  } catch {
    change({ connected: false });
    return false;
  }
}
