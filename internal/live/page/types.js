// The JSON of package live. A list that is empty is left out.

/** @typedef {{en: string, ko: string}} Text */
/** @typedef {{run: string, title: Text, language: string, chapters: {folder: string, title: Text}[]}} About */

/** @typedef {{nodes?: ClusterNode[], topics?: Topic[], groups?: Group[], omitted: number, transactions: boolean}} View */
/**
 * @typedef {{id: number, pid: number, status: "up" | "starting" | "silent" | "down", silentMs: number, broker: boolean,
 *   voter: boolean, active: boolean, fenced: boolean, rack: string, address: string, leads: number}} ClusterNode
 */
/** @typedef {{name: string, internal: boolean, minIsr: number, partitions: Partition[]}} Topic */
/** @typedef {{index: number, leader: number, epoch: number, isr?: number[], elr?: number[], replicas: Replica[]}} Partition */
/** @typedef {{broker: number, stale: boolean, log?: {start: number, end: number, highWatermark: number, lastStable: number}}} Replica */
/** @typedef {{offset: number, key: string | null, value: string | null, transaction?: Transaction}} LogRecord */
/** @typedef {{producerId: number, outcome: "open" | "committed" | "aborted", marker: boolean}} Transaction */

/**
 * @typedef {{id: string, state: string, assignor: string, coordinator: number, stale: boolean, unreadable: boolean,
 *   members?: Member[], progress?: Progress[]}} Group
 */
/** @typedef {{id: string, clientId: string, partitions?: string[]}} Member */
/** @typedef {{partition: string, owner: string, commit?: number, end?: number}} Progress */

/** @typedef {{listeners?: Listener[], threads?: Thread[], queues?: Queue[], requests?: Timing[]}} Inside */
/** @typedef {{name: string, controller: boolean, bound: string, advertised: string, connections?: {thread: string, clientId: string}[]}} Listener */
/** @typedef {{name: string, state: string, cpuMs?: number}} Thread */
/** @typedef {{controller: boolean, waiting: number, capacity: number}} Queue */
/**
 * The last four are in nanoseconds.
 * @typedef {{received: string, api: string, clientId: string, listener: string, networkThread: string, handlerThread: string,
 *   queue: number, handler: number, purgatory: number, send: number}} Timing
 */

/**
 * @typedef {{id: number, time: number, level: string, text: Text, routine: boolean,
 *   node?: number, kind?: string, source?: string, chapter?: number}} Entry
 */

/** @typedef {{bootstrap: string, frozen?: number[], steady: boolean, waiting: number, consumers?: Consumer[]}} Panel */
/** @typedef {{name: string, group: string, running: boolean}} Consumer */

export {};
