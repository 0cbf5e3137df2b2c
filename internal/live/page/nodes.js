// A card for each process.
import { badge, button, h } from "./dom.js";
import { act } from "./server.js";
import { state, t } from "./state.js";

/** @import {ClusterNode} from "./types.js" */

/** @param {ClusterNode} node */
export function nodeName({ id, broker, voter }) {
  if (broker) return t(`Broker ${id}`, `브로커 ${id}`);
  return voter ? t(`Controller ${id}`, `컨트롤러 ${id}`) : t(`Node ${id}`, `노드 ${id}`);
}

/** @param {ClusterNode} node */
export function statusOf(node) {
  const seconds = Math.floor(node.silentMs / 1000);
  return {
    up: t("running", "실행 중"),
    starting: t("starting", "시작 중"),
    silent: t(`no answer for ${seconds} s`, `${seconds}초째 응답 없음`),
    down: t("not running", "프로세스 없음"),
  }[node.status];
}

export function nodes() {
  const all = state.view.nodes ?? [];
  const headless = all.some((node) => node.broker) && !all.some((node) => node.active);
  return h("section.nodes", { "aria-label": t("Nodes", "노드") },
    h("div.cards", {}, all.map(card)),
    all.length === 0 && h("p.empty", {}, t("No node has been started yet.", "아직 시작한 노드가 없습니다.")),
    headless && h("p.notice", {}, t(
      "No active controller answers. Until one does, no leader or ISR can change.",
      "응답하는 액티브 컨트롤러가 없습니다. 그동안은 리더도 ISR도 바뀌지 않습니다.")));
}

/** @param {ClusterNode} node */
function card(node) {
  const missed = node.broker && !node.fenced && (node.status === "down" || node.status === "silent");
  const watched = { "data-subject": `node ${node.id}`, "data-shape": `${node.status} ${node.active} ${node.fenced}` };
  return h(`article.node.${node.status}`, { "data-key": node.id, "aria-label": nodeName(node), ...watched },
    h("div.title", {}, h("h2", {}, h("a", { href: `#inside-${node.id}` }, nodeName(node))), h("span.status", {}, statusOf(node))),
    h("p.facts", {}, [node.address, node.pid > 0 && `pid ${node.pid}`, node.rack && `rack ${node.rack}`].filter(Boolean).join(" · ")),
    h("p.badges", {},
      node.active && badge("accent", t("active controller", "액티브 컨트롤러")),
      node.voter && !node.active && badge("", t("voter", "투표자")),
      state.panel?.cut?.includes(node.id) && badge("bad", t("cut off", "단절됨")),
      state.panel?.slow?.includes(node.id) && badge("warn", t("slowed", "느려짐")),
      node.fenced && badge("bad", t("fenced", "펜싱됨")),
      missed && badge("warn", t("not fenced yet", "아직 펜싱 전")),
      node.broker && !node.fenced && badge("", t(`leads ${node.leads}`, `리더 ${node.leads}개`))),
    state.panel && controls(node));
}

/** @param {ClusterNode} node */
function controls(node) {
  const running = node.status !== "down";
  /** @type {(action: string, usable: boolean, label: string, title: string) => HTMLElement} */
  const control = (action, usable, label, title) => button(label, usable && (() => void act(action, { node: node.id })), { title });
  const signals = h("div.buttons", {},
    control("stop", running, t("Stop", "종료"), "kill -TERM"),
    control("kill", running, t("Kill", "강제 종료"), "kill -9"),
    state.panel?.frozen?.includes(node.id)
      ? control("thaw", running, t("Resume", "재개"), "kill -CONT")
      : control("freeze", running, t("Freeze", "멈춤"), "kill -STOP"),
    control("start", !running, t("Start", "시작"), "kafka-server-start.sh"));
  const cutting = t("Between this node and the others, and not its clients", "이 노드와 다른 노드 사이만 끊습니다. 클라이언트는 그대로입니다");
  const slowing = t("Delays its fetches as a follower", "팔로워로서 보내는 Fetch 요청을 지연시킵니다");
  const network = h("div.buttons", {},
    state.panel?.cut?.includes(node.id)
      ? control("reconnect", true, t("Reconnect", "다시 연결"), cutting)
      : control("cut", true, t("Cut off", "네트워크 단절"), cutting),
    state.panel?.slow?.includes(node.id)
      ? control("full-speed", true, t("Full speed", "속도 복구"), slowing)
      : control("slow", node.broker, t("Slow down", "복제 지연"), slowing));
  return h("div.controls", {}, signals, network);
}
