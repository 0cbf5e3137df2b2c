// One node's listeners, threads and queues, with a request's way through them marked.
import { chapterLink } from "./book.js";
import { h } from "./dom.js";
import { nodeName, statusOf } from "./nodes.js";
import { chosenRequest, path, requests } from "./requests.js";
import { place, state, t } from "./state.js";

/** @import {Inside, Listener, Queue, Thread, Timing} from "./types.js" */

export function inside() {
  const { node } = place();
  const found = node?.status === "up" && state.looked?.node === node.id ? state.looked.inside : undefined;
  const request = chosenRequest(found?.requests ?? []);
  return h("div.inside", {},
    h("nav.picker", { "aria-label": t("Which node", "노드 선택") },
      (state.view.nodes ?? []).map((one) => h("a", { href: `#inside-${one.id}`, "aria-current": one === node }, nodeName(one)))),
    node && !found && h("p.empty", {}, `${nodeName(node)}: ${node.status === "up" ? t("waiting for its answer", "응답을 기다리는 중") : statusOf(node)}`),
    found && [
      h("section.way", {},
        h("div.heading", {}, h("h2", {}, t("One request's way", "요청 하나가 지나간 길")), chapterLink(4)),
        request ? path(request) : h("p.empty", {}, t("It has served no request yet.", "아직 처리한 요청이 없습니다."))),
      h("section.machinery", {},
        h("div.heading", {}, h("h2", {}, t("Listeners, queues and threads", "리스너, 큐, 스레드")), chapterLink(3)),
        planes(found, request), otherThreads(found.threads ?? [])),
      request && h("section.recent", {},
        h("div.heading", {}, h("h2", {}, t("Each client's latest requests", "클라이언트별 최근 요청"))),
        requests(found.requests ?? [], request)),
    ]);
}

const handlerName = /request-handler-\d+$/;

/**
 * A row for each queue. A voter that is a broker too has two pools of handlers,
 * whose threads have the same names, as in Kafka. The controller's started first.
 * @param {Inside} inside
 * @param {Timing | undefined} request
 */
function planes({ listeners = [], threads = [], queues = [] }, request) {
  const handlers = threads.filter(({ name }) => handlerName.test(name));
  const size = handlers.length / queues.length;
  return h("div.planes", {}, queues.map((queue, i) => {
    const own = listeners.filter((listener) => listener.controller === queue.controller);
    const through = own.some(({ name }) => name === request?.listener) ? request : undefined;
    return h("div.plane", { "data-key": i },
      h("div.listeners", {}, own.map((one) => listener(one, threads, through))),
      queueBox(queue, Boolean(through)),
      h("div.box.handlers", {},
        h("h3", {}, t("Handler threads", "핸들러 스레드")), h("p.facts", {}, `num.io.threads=${size}`),
        h("ul.threads", {}, handlers.slice(i * size, (i + 1) * size).map((thread) => chip(thread, through?.handlerThread)))));
  }).reverse());
}

/**
 * @param {Listener} listener
 * @param {Thread[]} threads
 * @param {Timing | undefined} request
 */
function listener({ name, bound, advertised, connections = [], raft }, threads, request) {
  const own = threads.filter((thread) => thread.name.includes("-network-thread-") && thread.name.replace(/^\D+\d+-|-\w+-\d+$/g, "") === name);
  const told = advertised && advertised !== bound && t(`, advertised as ${advertised}`, `, 알리는 주소 ${advertised}`);
  return h(`div.box.listener.${request?.listener === name ? "on-path" : ""}`, { "data-key": name },
    h("h3", {}, name, " ", h("span.facts", {}, bound, told)),
    h("ul.network", { "aria-label": t("Network threads and their clients", "네트워크 스레드와 담당 클라이언트") }, own.map((thread) => {
      const clients = connections.filter((connection) => connection.thread === thread.name).map(({ clientId }) => clientId || "?");
      const counted = [...Map.groupBy(clients.sort(), String)].map(([client, all]) => (all.length > 1 ? `${client} ×${all.length}` : client));
      return h("li", {}, h("ul.threads", {}, chip(thread, request?.networkThread)), h("span.facts", {}, counted.join(", ") || t("no connection", "연결 없음")));
    })),
    raft > 0 && h("p.raft.facts", {}, t(
      `${raft} connection(s) from other voters, which Raft reads on no network thread`,
      `다른 투표자의 연결 ${raft}개: 네트워크 스레드가 아니라 Raft가 직접 읽음`)));
}

/**
 * @param {Queue} queue
 * @param {boolean} onPath
 */
function queueBox({ controller, waiting, capacity }, onPath) {
  return h(`div.box.queue.${onPath ? "on-path" : ""}`, {},
    h("h3", {}, controller ? t("Controller's queue", "컨트롤러 요청 큐") : t("Broker's queue", "브로커 요청 큐")),
    h("p.depth", {}, h("b", {}, waiting), ` / ${capacity}`),
    h("p.facts", {}, t("waiting", "대기 중")));
}

/**
 * @param {Thread} thread
 * @param {string} [marked] the name of the thread on the request's way
 * @param {string} [label]
 */
function chip({ name, state: doing, cpuMs }, marked, label = name.replace(/^data-plane-kafka-(network|request-handler).*-(\d+)$/, "$1-$2").replace("request-", "")) {
  const title = [name, doing, cpuMs && `cpu=${cpuMs.toFixed(1)}ms`].filter(Boolean).join(" · ");
  return h(`li.thread.${name === marked ? "on-path" : ""}`, { title, "data-state": doing, "aria-label": title }, label);
}

/** @param {Thread[]} threads */
function otherThreads(threads) {
  const rest = threads.filter(({ name }) => !handlerName.test(name) && !name.includes("-network-thread-"));
  const families = Map.groupBy(rest, ({ name }) => (/^(kafka-scheduler|log-flusher)-/.test(name) ? name.replace(/\d+$/, "*") : name));
  return h("div.others", {},
    h("h3", {}, t("The other threads", "그 밖의 스레드")),
    h("ul.threads", {}, [...families].sort(([a], [b]) => a.localeCompare(b)).map(([name, all]) =>
      chip(all.find((thread) => thread.state === "RUNNABLE") ?? all[0], undefined, all.length > 1 ? `${name} ×${all.length}` : all[0].name))),
    h("ul.legend", {},
      h("li", {}, h("i.runnable", {}), t("RUNNABLE: working, or waiting for a socket or the disk", "RUNNABLE: 일하는 중이거나 소켓, 디스크를 기다리는 중")),
      h("li", {}, h("i.parked", {}), t("WAITING: parked", "WAITING: 쉬는 중")),
      h("li", {}, h("i.marked", {}), t("on the request's way", "위 요청이 지나간 곳"))));
}
