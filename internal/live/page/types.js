// The JSON of package live. A list that is empty is left out.

/** @typedef {{en: string, ko: string}} Text */
/** @typedef {{run: string, title: Text, language: string, chapters: {folder: string, title: Text}[]}} About */

/**
 * @typedef {{nodes?: ClusterNode[], topics?: Topic[], groups?: Group[], clients?: Client[], waits?: Wait[],
 *   partitionPaging: Paging, groupPaging: Paging, clientPaging: Paging, transactions: boolean}} View
 */
/** @typedef {{page: number, size: number, found: number, total: number}} Paging */
/** @typedef {{key: string, text: Text, chapter: number, leftMs?: number}} Wait */
/** @typedef {{time: number, throughput?: number, lag?: number, underReplicated?: number}} Sample */
/**
 * @typedef {{id: number, pid: number, status: "up" | "starting" | "silent" | "down", silentMs: number, broker: boolean,
 *   voter: boolean, active: boolean, fenced: boolean, rack: string, address: string, leads: number}} ClusterNode
 */
/** @typedef {{name: string, internal: boolean, minIsr: number, partitions: Partition[]}} Topic */
/** @typedef {{index: number, leader: number, epoch: number, isr?: number[], elr?: number[], replicas: Replica[]}} Partition */
/** @typedef {{broker: number, stale: boolean, log?: {start: number, end: number, highWatermark: number, lastStable: number}}} Replica */
/** @typedef {{offset: number, key: string | null, value: string | null, cut?: boolean, transaction?: Transaction}} LogRecord */
/** @typedef {{producerId: number, outcome: "open" | "committed" | "aborted", marker: boolean}} Transaction */

/**
 * @typedef {{id: string, protocol: "classic" | "consumer", state: string, epoch: number, assignor: string, coordinator: number,
 *   stale: boolean, unreadable: boolean, members?: Member[], progress?: Progress[], omitted: number}} Group
 */
/**
 * @typedef {{id: string, clientId: string, name: string, client?: number, dead: boolean, awaited: boolean, partitions?: string[],
 *   epoch: number, target?: string[], revoking?: string[]}} Member
 */
/** @typedef {{partition: string, owner: string, next?: string, commit?: number, end?: number}} Progress */

/**
 * @typedef {{id: number, name: string, software: string, address: string, began: number, connected: boolean, produces: boolean,
 *   consumes: boolean, group: string, positions?: {partition: string, offset: number}[]}} Client
 */
/** @typedef {{client: Client, beginnings?: Beginning[], requests?: Request[], dropped: number, gaps: boolean}} Story */
/** @typedef {{time: number, partition: string, offset: number, reason: string, why: Text}} Beginning */
/** @typedef {Account & {time: number, node: number, port: number, api: string, repeats: number, last: number, waiting: boolean, routine: boolean}} Request */
/** @typedef {{says: Text, refusal?: Refusal, parts?: {name: string, says: Text, refusal?: Refusal}[], cut: boolean}} Account */
/** @typedef {{code: string, means: Text, chapter?: number, expected: boolean}} Refusal */

/** @typedef {{listeners?: Listener[], threads?: Thread[], queues?: Queue[], requests?: Timing[]}} Inside */
/** @typedef {{name: string, controller: boolean, bound: string, advertised: string, connections?: {thread: string, clientId: string}[], raft: number}} Listener */
/** @typedef {{name: string, state: string, cpuMs?: number}} Thread */
/** @typedef {{controller: boolean, waiting: number, capacity: number}} Queue */
/**
 * The stages are in nanoseconds.
 * @typedef {{received: string, api: string, clientId: string, listener: string, networkThread: string, handlerThread: string,
 *   queue: number, handler: number, purgatory: number, send: number, betweenNodes: boolean, account?: Account}} Timing
 */

/**
 * @typedef {{id: number, time: number, level: string, text: Text, routine: boolean,
 *   node?: number, kind?: string, source?: string, chapter?: number}} Entry
 */

/** @typedef {{bootstrap: string, frozen?: number[], cut?: number[], slow?: number[], stream?: Stream, waiting: number, consumers?: Consumer[]}} Panel */
/** @typedef {{topic: string, key: string, value: string, acks: string, running: boolean, sent: number, acknowledged: number, failed: number}} Stream */
/** @typedef {{name: string, group: string, running: boolean, killed: boolean, joined: boolean}} Consumer */
/**
 * @typedef {{step: number, title: Text, results?: {text: Text, passed: boolean}[], kind: "" | "predict" | "next" | "command" | "waiting",
 *   text: Text, paused: boolean}} Stage
 */

// The page's own: an experiment that is under way.
/** @typedef {{index: number, brokers: {leader: number, follower: number}, prediction?: number, done: number}} Trial */

export {};
