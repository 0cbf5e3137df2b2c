// Every client that has connected, and the story of the one that the reader follows.
import { account, isRefused } from "./account.js";
import { chapterLink } from "./book.js";
import { badge, h, table } from "./dom.js";
import { finder, pager } from "./finder.js";
import { change, place, say, state, t } from "./state.js";
import { clock } from "./timeline.js";

/** @import {Client, Request, Story} from "./types.js" */

export function clients() {
  const { client } = place();
  if (client === undefined) return list();
  const found = state.followed?.client === client ? state.followed : undefined;
  return h("div.story", {},
    h("p.back", {}, h("a", { href: "#clients" }, t("← All clients", "← 모든 클라이언트"))),
    found?.story ? story(found.story) : found && h("p.empty", {}, t("That client is no longer remembered.", "그 클라이언트의 기록은 남아 있지 않습니다.")));
}

/**
 * @param {number | undefined} id
 * @param {string} name
 */
export function clientLink(id, name) {
  return id ? h("a.name", { href: `#clients-${id}`, title: t("Follow this client", "이 클라이언트 따라가기") }, name) : h("b.name", {}, name);
}

function list() {
  const { clients: all = [], clientPaging } = state.view;
  return h("section.clients", { "aria-labelledby": "clients-title" },
    h("div.heading", {}, h("h2", { id: "clients-title" }, t("Clients", "클라이언트")), chapterLink(11)),
    finder([clientPaging]),
    pager("clients", clientPaging, t("clients", "클라이언트")),
    all.length > 0 && h("ul", {}, all.map((client) => h("li.client", { "data-key": client.id }, clientLink(client.id, client.name), facts(client)))),
    h(all.length > 0 ? "p.hint" : "p.empty", {}, t(
      "Connect any Kafka client, and choose it here to see each of its requests. Connections that share a client.id are sorted into clients by what they send; a client.id for each makes it certain.",
      "카프카 클라이언트를 연결한 뒤 여기서 고르면 요청을 하나씩 볼 수 있습니다. client.id가 같은 연결들은 보낸 요청을 보고 클라이언트별로 나눕니다. 확실히 구분하려면 client.id를 서로 다르게 지정하세요.")));
}

/** @param {Client} client */
function facts({ produces, consumes, group, connected, software, address, began }) {
  const membership = group ? t(`group ${group}`, `${group} 그룹`) : t("without a group", "그룹 없음");
  return [
    produces && badge("accent", t("producer", "프로듀서")),
    consumes && badge("accent", t("consumer", "컨슈머")),
    consumes && h("span.name", {}, membership),
    connected ? badge("good", t("connected", "연결됨")) : badge("", t("disconnected", "연결 끊김")),
    h("span.facts", {}, [software, address, t(`since ${clock(began)}`, `${clock(began)}부터`)].filter(Boolean).join(" · ")),
  ];
}

/** @param {Story} story */
function story({ client, beginnings = [], requests = [], dropped, gaps }) {
  const shown = requests.filter(({ routine }) => state.showIdle || !routine);
  return [
    h("div.title", {}, h("h2.name", {}, client.name), facts(client)),
    beginnings.length > 0 && h("section.beginnings", {},
      h("div.heading", {}, h("h3", {}, t("Where each partition began", "파티션별 시작 위치")), chapterLink(10)),
      h("div.box", {}, table([t("Time", "시각"), t("Partition", "파티션"), t("#Offset", "#오프셋"), t("Why", "이유")], beginnings.map((one) =>
        h("tr", { "data-reason": one.reason },
          h("td", {}, h("time", {}, clock(one.time))), h("td", {}, one.partition), h("td.number", {}, one.offset), h("td", {}, say(one.why))))))),
    h("section.asked", {},
      h("div.heading", {},
        h("h3", {}, t("Its requests, oldest first", "보낸 요청(오래된 순)")),
        h("label.check", {},
          h("input", { type: "checkbox", checked: state.showIdle, onchange: () => change({ showIdle: !state.showIdle }) }),
          t("Heartbeats and other routine too", "하트비트 등 일상적인 요청도 보기"))),
      dropped > 0 && h("p.hint", {}, t(`${dropped} requests from the middle are no longer kept.`, `중간의 요청 ${dropped}개는 보관하지 않습니다.`)),
      gaps && h("p.hint", {}, t("Some of its requests may have gone unseen.", "보지 못하고 지나간 요청이 있을 수 있습니다.")),
      h("ol.box", {}, shown.map(line))),
  ];
}

/** @param {Request} request */
function line(request) {
  const { time, node, port, api, repeats, last, waiting } = request;
  return h(`li.request.${isRefused(request) ? "refused" : ""}`, { "data-key": `${port} ${api} ${time}`, "data-api": api },
    h("div.meta", {},
      h("b", {}, api), h("time", {}, clock(time)),
      h("span", { title: t(`from the client's port ${port}`, `클라이언트 포트 ${port}`) }, t(`to node ${node}`, `→ 노드 ${node}`)),
      repeats > 0 && h("span", {}, t(`×${repeats + 1}, until ${clock(last)}`, `${clock(last)}까지 ${repeats + 1}번`)),
      waiting && badge("warn", t("no answer yet", "응답 대기 중"))),
    account(request));
}
