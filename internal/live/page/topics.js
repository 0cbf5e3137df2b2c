// Each topic as a grid: a row for a partition, a column for a broker, a bar for a replica.
import { chapterLink } from "./book.js";
import { badge, button, h, table } from "./dom.js";
import { pager } from "./finder.js";
import { producerForm, topicForm } from "./forms.js";
import { loadWhole, refreshRecords } from "./server.js";
import { change, state, t } from "./state.js";

/** @import {LogRecord, Partition, Replica, Topic, Transaction} from "./types.js" */

export function topics() {
  const all = state.view.topics ?? [];
  const internal = all.filter((topic) => topic.internal);
  const shown = [...all.filter((topic) => !topic.internal), ...(state.showInternal ? internal : [])];
  const waiting = state.panel?.waiting ?? 0;
  return h("section.topics", { "aria-labelledby": "topics-title" },
    h("div.heading", {},
      h("h2", { id: "topics-title" }, t("Topics", "토픽")), chapterLink(12),
      state.panel && button(t("New topic", "새 토픽"), () => change({ creating: !state.creating }), { "aria-expanded": state.creating }),
      waiting > 0 && badge("warn", t(`${waiting} unacknowledged`, `${waiting}개 응답 대기`)),
      internal.length > 0 && h("label.check", {},
        h("input", { type: "checkbox", checked: state.showInternal, onchange: () => change({ showInternal: !state.showInternal }) }),
        internal.map((topic) => topic.name).join(", "))),
    state.creating && topicForm(),
    state.panel && producerForm(),
    pager("partitions", state.view.partitionPaging, t("partitions", "파티션")),
    shown.map(topic),
    shown.length > 0 ? legend() : state.view.partitionPaging.total === 0 && h("p.empty", {}, t("There is no topic yet.", "아직 토픽이 없습니다.")));
}

function legend() {
  return h("ul.legend", {},
    h("li", {}, h("i.committed", {}), t("below the high watermark (HW): consumers may read it", "하이 워터마크(HW) 아래: 컨슈머가 읽을 수 있음")),
    state.view.transactions && h("li", {}, h("i.unstable", {}), t(
      "from the last stable offset (LSO) to HW: read_committed waits for an open transaction",
      "마지막 안정 오프셋(LSO)부터 HW까지: read_committed 컨슈머는 열린 트랜잭션이 끝날 때까지 대기")),
    h("li", {}, h("i.uncommitted", {}), t("from HW to the log end (LEO): not yet", "HW부터 로그 끝(LEO)까지: 아직 읽을 수 없음")),
    h("li", {}, h("i.stale", {}), t("as last seen", "마지막으로 본 값")));
}

/** @param {Topic} topic */
function topic(topic) {
  const brokers = [...new Set([
    ...(state.view.nodes ?? []).filter((node) => node.broker).map((node) => node.id),
    ...topic.partitions.flatMap((partition) => partition.replicas.map((replica) => replica.broker)),
  ])].sort((a, b) => a - b);
  return h(`article.topic.${brokers.length > 4 ? "many" : ""}`, { "data-key": topic.name, style: `--brokers: ${brokers.length}` },
    h("div.title", {}, h("h3", {}, topic.name), topic.minIsr > 0 && h("span.facts", {}, `min.insync.replicas=${topic.minIsr}`)),
    topic.partitions.map((partition) => row(topic, partition, brokers)));
}

/**
 * @param {Topic} topic
 * @param {Partition} partition
 * @param {number[]} brokers
 */
function row(topic, partition, brokers) {
  const { index, isr = [], elr, replicas } = partition;
  const name = `${topic.name}-${index}`;
  const opened = state.opened?.topic === topic.name && state.opened.index === index;
  const toggle = () => {
    change({ opened: opened ? undefined : { topic: topic.name, index }, records: undefined, whole: undefined });
    void refreshRecords();
  };
  const scale = scaleOf(replicas);
  const watched = {
    "data-subject": `partition ${name}`, "data-shape": `${partition.leader} ${isr} ${replicas.map(({ broker }) => broker)}`,
    "data-figures": replicas.map(({ log }) => `${log?.start} ${log?.highWatermark} ${log?.end}`).join(),
  };
  return h("div.partition", { "data-key": index, role: "group", "aria-label": name, ...watched },
    h("div.label", {},
      button(t(`Partition ${index}`, `파티션 ${index}`), toggle, { "aria-expanded": opened, title: t("Show its last records", "마지막 레코드 보기") }),
      h("span.facts", {}, `ISR [${isr}] · ${elr ? `ELR [${elr}] · ` : ""}${t("epoch", "에포크")} ${partition.epoch}`),
      partition.leader < 0
        ? badge("bad", t("no leader", "리더 없음"))
        : isr.length < Math.min(topic.minIsr, replicas.length) && badge("bad", t("below min ISR", "최소 ISR 미달"))),
    brokers.map((broker) => {
      const found = replicas.find((replica) => replica.broker === broker);
      return found ? cell(partition, found, scale) : h("div.vacant", { "data-key": broker });
    }),
    opened && records(partition));
}

/**
 * The bars of one partition share a range of offsets. It leaves out the old
 * records that every replica has, so that a difference of one still shows.
 * @param {Replica[]} replicas
 */
function scaleOf(replicas) {
  const logs = replicas.flatMap((replica) => replica.log ?? []);
  const end = Math.max(0, ...logs.map((log) => log.end));
  const from = Math.max(0, Math.floor((Math.min(end, ...logs.map((log) => log.highWatermark)) - 10) / 10) * 10);
  return { from, span: Math.max(30, Math.ceil((end - from) / 10) * 10) };
}

/**
 * @param {Partition} partition
 * @param {Replica} replica
 * @param {{from: number, span: number}} scale
 */
function cell({ leader, isr = [] }, { broker, stale, log }, { from, span }) {
  const role = broker === leader ? "leader" : isr.includes(broker) ? "follower" : "out";
  const names = { leader: t("leader", "리더"), follower: t("in ISR", "ISR"), out: t("out of ISR", "ISR 밖") };
  const at = (/** @type {number} */ offset) => `${(100 * Math.max(0, offset - from)) / span}%`;
  const cut = from > 0 ? "cut" : "";
  return h(`div.replica.${role}.${stale ? "stale" : ""}`, { "data-key": broker },
    h("div.who", {}, h("span", {}, t(`Broker ${broker}`, `브로커 ${broker}`)), h("span.role", {}, names[role])),
    h(`div.bar.${cut}`, {
      "aria-hidden": true, title: t(`Offsets ${from} to ${from + span}`, `오프셋 ${from}~${from + span}`),
      style: `--cells: ${span <= 60 ? span : 1}; --start: ${at(log?.start ?? 0)}; --stable: ${at(log?.lastStable ?? 0)}; ` +
        `--mark: ${at(log?.highWatermark ?? 0)}; --end: ${at(log?.end ?? 0)}`,
    }, h("i.uncommitted", {}), h("i.committed", {}), log && log.lastStable < log.highWatermark && h("i.unstable", {}), log && h("b", {})),
    h("div.offsets", {},
      log && state.view.transactions && h("span", {}, "LSO ", h("b", {}, log.lastStable)),
      log ? [h("span", {}, "HW ", h("b", {}, log.highWatermark)), h("span", {}, "LEO ", h("b", {}, log.end))] : t("not reported", "보고 없음"),
      log && stale && h("em", {}, t("last seen", "마지막 값"))));
}

/** @param {Partition} partition */
function records(partition) {
  const log = partition.replicas.find((replica) => replica.broker === partition.leader)?.log;
  const rows = state.records?.map((record) => recordRow(record, log?.lastStable ?? 0, log?.highWatermark ?? 0));
  if (!rows) return h("div.records", {}, h("p.hint", {}, t("Waiting for the leader to answer.", "리더의 응답을 기다리는 중입니다.")));
  if (rows.length === 0) return h("div.records", {}, h("p.hint", {}, t("The leader's log is empty.", "리더의 로그가 비어 있습니다.")));
  return h("div.records", {}, table([t("#Offset", "#오프셋"), t("Key", "키"), t("Value", "값"), ""], rows), state.whole && whole(state.whole));
}

/**
 * It has a place of its own, as new records would push its row away.
 * @param {LogRecord} record
 */
function whole({ offset, key, value }) {
  return h("div.whole", {},
    h("div.title", {}, h("b", {}, t(`Offset ${offset}, whole`, `오프셋 ${offset} 전체`)), button(t("Close", "닫기"), () => change({ whole: undefined }))),
    [[t("Key", "키"), key], [t("Value", "값"), value]].flatMap(([label, field]) => [h("p.facts", {}, label), field === null ? h("p.none", {}, "null") : h("code", {}, field)]));
}

/**
 * @param {LogRecord} record
 * @param {number} lastStable
 * @param {number} highWatermark
 */
function recordRow({ offset, key, value, cut, transaction }, lastStable, highWatermark) {
  const text = (/** @type {string | null} */ field) => (field === null ? h("td.none", {}, "null") : h("td", {}, h("code", {}, field)));
  const marker = transaction?.outcome === "aborted" ? t("ABORT marker", "ABORT 마커") : t("COMMIT marker", "COMMIT 마커");
  return h(`tr.${transaction?.outcome === "aborted" ? "aborted" : ""}`, { "data-key": offset }, h("td.number", {}, offset),
    transaction?.marker ? h("td.marker", { colspan: 2 }, marker) : [text(key), text(value)],
    h("td", {}, h("div.notes", {},
      cut && button(t("Show whole", "전체 보기"), () => void loadWhole(offset)),
      transaction && transactionNotes(transaction),
      offset >= highWatermark ? badge("warn", t("above HW", "HW 위")) : offset >= lastStable && badge("", t("above LSO", "LSO 위")))));
}

/** @param {Transaction} transaction */
function transactionNotes({ producerId, outcome, marker }) {
  const producer = h("span.facts", {}, t(`producer ${producerId}`, `프로듀서 ${producerId}`));
  const badges = {
    open: badge("accent", t("open", "진행 중")),
    committed: badge("good", t("committed", "커밋됨")),
    aborted: badge("bad", t("aborted", "중단됨")),
  };
  return marker ? [producer] : [producer, badges[outcome]];
}
