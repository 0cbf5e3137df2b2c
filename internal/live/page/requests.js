// Where requests spent their time.
import { account, isRefused } from "./account.js";
import { button, h, table } from "./dom.js";
import { change, state, t } from "./state.js";
import { clock } from "./timeline.js";

/** @import {Timing} from "./types.js" */

const stages = /** @type {const} */ (["queue", "handler", "purgatory", "send"]);

const stageNames = () => ({ queue: t("Queue", "큐"), handler: t("Handler", "핸들러"), purgatory: t("Purgatory", "퍼거토리"), send: t("Send", "전송") });

const keyOf = (/** @type {Timing} */ request) => `${request.api} ${request.clientId}`;

const totalOf = (/** @type {Timing} */ request) => stages.reduce((sum, stage) => sum + request[stage], 0);

/** @param {number} nanoseconds */
function duration(nanoseconds) {
  if (nanoseconds === 0) return "0";
  if (nanoseconds < 1e6) return `${Math.max(1, Math.round(nanoseconds / 1e3))} µs`;
  return `${(nanoseconds / 1e6).toFixed(nanoseconds < 1e8 ? 1 : 0)} ms`;
}

/**
 * The reader's choice, or else the kind that has most to teach.
 * @param {Timing[]} all
 * @returns {Timing | undefined}
 */
export function chosenRequest(all) {
  const produced = all.filter(({ api }) => api === "Produce").sort((a, b) => Date.parse(b.received) - Date.parse(a.received));
  return all.find((one) => keyOf(one) === state.request) ?? produced[0] ?? all.find(({ api }) => api === "Fetch") ?? all[0];
}

/** @param {Timing} request */
function shares(request) {
  const total = totalOf(request) || 1;
  return h("div.shares", { "aria-hidden": true }, stages.map((stage) => h(`i.${stage}`, { style: `width: ${(100 * request[stage]) / total}%` })));
}

/** @param {Timing} request */
function whyParked({ api, purgatory }) {
  if (purgatory === 0) return t("Not needed: the handler had the answer.", "핸들러가 바로 답해서 거치지 않았습니다.");
  if (api === "Produce") return t("It waited for the ISR to have the records, on no thread.", "스레드 없이 ISR이 레코드를 받기를 기다렸습니다.");
  if (api === "Fetch") return t("It waited for new records, on no thread.", "스레드 없이 새 레코드를 기다렸습니다.");
  return t("It waited for its answer, on no thread.", "스레드 없이 답이 준비되기를 기다렸습니다.");
}

/** @param {Timing} request */
export function path(request) {
  const { api, clientId, listener } = request;
  const network = `network-${request.networkThread.split("-").at(-1)}`;
  const handler = `handler-${request.handlerThread.split("-").at(-1)}`;
  const told = {
    queue: t(`${network} read it from ${listener}, and it waited for a free handler.`, `${network} 스레드가 ${listener}에서 읽은 뒤, 빈 핸들러를 기다렸습니다.`),
    handler: t(`${handler} worked on it.`, `${handler} 스레드가 처리했습니다.`),
    purgatory: whyParked(request),
    send: t(`${network} took it back, to write any answer to the socket.`, `${network} 스레드가 돌려받아, 응답이 있으면 소켓에 썼습니다.`),
  };
  return h("article.path", {},
    h("div.title", {},
      h("h3", {}, api), h("code", {}, clientId),
      h("span.facts", {}, `${clock(Date.parse(request.received))} · ${t("in all", "전체")} ${duration(totalOf(request))}`)),
    request.account && account(request.account),
    shares(request),
    h("ol.stages", {}, stages.map((stage) =>
      h(`li.${stage}`, {}, h("span", {}, stageNames()[stage]), h("b", {}, duration(request[stage])), h("p", {}, told[stage])))));
}

/**
 * @param {Timing[]} all
 * @param {Timing} chosen
 */
export function requests(all, chosen) {
  const choose = (/** @type {Timing} */ request) => () => {
    change({ request: keyOf(request) });
    document.querySelector(".way")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  return h("div.requests", {}, table(
    ["API", t("client.id, request and result", "client.id, 요청과 결과"), ...stages.map((stage) => `#${stageNames()[stage]}`)],
    all.toSorted((a, b) => Number(a.betweenNodes) - Number(b.betweenNodes)).map((request) => h(`tr.timed.${isRefused(request.account) ? "refused" : ""}`, { "data-key": keyOf(request) },
      h("td", {}, button(request.api, choose(request), { "aria-pressed": request === chosen })),
      h("td", {}, h("code", {}, request.clientId), request.account && !request.betweenNodes && account(request.account)),
      stages.map((stage) => h("td.number", {}, duration(request[stage])))))));
}
