// Consumer groups: who reads what, and how far behind they are.
import { chapterLink } from "./book.js";
import { clientLink } from "./clients.js";
import { badge, button, h, table } from "./dom.js";
import { pager } from "./finder.js";
import { consumerForm } from "./forms.js";
import { act } from "./server.js";
import { distinct, shorten, state, t } from "./state.js";

/** @import {Client, Consumer, Group, Member, Progress} from "./types.js" */

export function groups() {
  const { groups: all = [], clients = [], groupPaging } = state.view;
  const outside = (state.panel?.consumers ?? []).filter(({ running, joined }) => running && !joined);
  const alone = clients.filter(({ connected, consumes, group: joined }) => connected && consumes && !joined);
  return h("section.groups", { "aria-labelledby": "groups-title" },
    h("div.heading", {}, h("h2", { id: "groups-title" }, t("Consumer groups", "컨슈머 그룹")), chapterLink(7)),
    state.panel && consumerForm(),
    pager("groups", groupPaging, t("groups", "그룹")),
    all.map(group),
    outside.length > 0 && h("ul.members", {}, outside.map((consumer) =>
      h("li.member", { "data-key": consumer.name },
        h("b", {}, consumer.name), h("span.facts", {}, t(`not in ${consumer.group} now`, `지금은 ${consumer.group} 그룹 밖`)), controls(consumer)))),
    alone.length > 0 && withoutGroup(alone),
    groupPaging.total + outside.length + alone.length === 0 && h("p.empty", {}, t("There is no group yet.", "아직 그룹이 없습니다.")));
}

/** @param {Client[]} clients */
function withoutGroup(clients) {
  return h("article.alone", { "data-subject": "alone", "data-shape": clients.map(({ id }) => id).join() },
    h("div.title", {},
      h("h3", {}, t("Consumers without a group", "그룹 없는 컨슈머")),
      h("span.facts", {}, t("They chose their own partitions, and no coordinator lists them.", "파티션을 직접 골랐으므로 코디네이터의 멤버 목록에 없습니다."))),
    h("ul.members", {}, clients.map(({ id, name, positions = [] }) => h("li.member", { "data-key": id },
      clientLink(id, name), h("span.facts", {}, positions.map(({ partition, offset }) => t(`${partition} at ${offset}`, `${partition} 오프셋 ${offset}`)).join(", "))))));
}

/** @param {Group} group */
function group(group) {
  const { members = [], progress = [], epoch, omitted } = group;
  const longest = Math.max(20, ...progress.map((row) => lagOf(row) ?? 0));
  const tone = group.state === "Stable" ? "good" : group.state === "Empty" ? "" : "warn";
  const facts = [
    t(`${group.protocol} protocol`, `${group.protocol} 프로토콜`),
    group.protocol === "classic" ? t(`generation ${epoch}`, `세대 ${epoch}`) : t(`group epoch ${epoch}`, `그룹 에포크 ${epoch}`),
    t(`coordinator: broker ${group.coordinator}`, `코디네이터: 브로커 ${group.coordinator}`),
    group.assignor,
  ];
  const watched = {
    "data-subject": `group ${group.id}`, "data-shape": `${group.state} ${members.map(({ id, dead, partitions }) => `${id} ${dead} ${partitions}`)}`,
    "data-figures": progress.map(({ commit }) => commit).join(),
  };
  return h(`article.group.${group.stale ? "stale" : ""}`, { "data-key": group.id, "aria-label": group.id, ...watched },
    h("div.title", {},
      h("h3", {}, distinct(group.id)), badge(tone, group.state),
      group.stale && badge("bad", t("its coordinator does not answer", "코디네이터 응답 없음")),
      group.unreadable && badge("warn", t("commits await replication", "커밋 복제 대기 중")),
      h("span.facts", {}, facts.filter(Boolean).join(" · "))),
    members.length > 0 && h("ul.members", {}, members.map((one) => member(group, one))),
    progress.length > 0 && table(
      [t("Partition", "파티션"), t("Owner", "담당"), t("#Commit", "#커밋"), "#HW", "#LAG", ""],
      progress.map((row) => progressRow(group, row, longest))),
    [...new Set(progress.filter((row) => lagOf(row) === undefined).map((row) => whyNoLag(group, row)))].map((why) => h("p.hint", {}, `LAG –: ${why}`)),
    omitted > 0 && h("p.hint", {}, t(`It has ${omitted} more partitions. Find one by its name.`, `파티션이 ${omitted}개 더 있습니다. 이름으로 찾아보세요.`)));
}

/**
 * @param {Group} group
 * @param {Member} member
 */
function member(group, member) {
  const { id, clientId, name, client, partitions = [] } = member;
  const consumer = state.panel?.consumers?.find((one) => one.name === clientId && one.group === group.id);
  const dead = member.dead || consumer?.killed;
  const idle = group.state === "Stable" ? t("nothing to read", "할당 없음") : t("owns nothing while it waits", "담당 없이 할당 대기 중");
  return h(`li.member.${dead ? "dead" : ""}`, { "data-key": id, title: shorten(id) },
    clientLink(client, shorten(name)),
    h("span.facts", {}, partitions.join(", ") || idle),
    group.protocol === "consumer" && progressToTarget(member),
    member.awaited && group.state === "PreparingRebalance" && badge("warn", t("has yet to join again", "재참여 전")),
    dead ? badge("bad", t("dead, and still a member", "죽었지만 아직 멤버")) : consumer?.running && controls(consumer));
}

/** @param {Member} member */
function progressToTarget({ epoch, partitions = [], target = [], revoking = [] }) {
  const awaited = target.filter((partition) => !partitions.includes(partition));
  return [
    badge("", t(`epoch ${epoch}`, `에포크 ${epoch}`)),
    String(target) !== String(partitions) && h("span.facts", {}, t(`target: [${target.join(", ")}]`, `목표 할당: [${target.join(", ")}]`)),
    revoking.length > 0 && badge("warn", t(`giving up ${revoking.length}`, `${revoking.length}개 반납 중`)),
    awaited.length > 0 && badge("warn", t(`waiting for ${awaited.length}`, `${awaited.length}개 대기 중`)),
  ];
}

/** @param {Consumer} consumer */
function controls({ name }) {
  return h("span.buttons", {},
    button(t("Stop", "종료"), () => void act("stop-consumer", { consumer: name }), { "aria-label": t(`Stop ${name}`, `${name} 종료`) }),
    button(t("Kill", "강제 종료"), () => void act("kill-consumer", { consumer: name }), { "aria-label": t(`Kill ${name}`, `${name} 강제 종료`) }));
}

/**
 * The two figures come from two brokers, a moment apart, so the commit may seem ahead.
 * @param {Progress} row
 */
function lagOf({ commit, end }) {
  return commit === undefined || end === undefined ? undefined : Math.max(0, end - commit);
}

/**
 * @param {Group} group
 * @param {Progress} row
 */
function whyNoLag({ unreadable }, { commit }) {
  if (unreadable) return t("the commits cannot be read yet.", "아직 커밋을 읽을 수 없습니다.");
  if (commit === undefined) return t("there is no commit yet to count from. It need not be 0.", "기준이 될 커밋이 아직 없습니다. 0이라는 뜻은 아닙니다.");
  return t("no leader answers with the partition's HW.", "HW를 알려 줄 리더가 응답하지 않습니다.");
}

/**
 * @param {Group} group
 * @param {Progress} row
 * @param {number} longest
 */
function progressRow(group, row, longest) {
  const lag = lagOf(row);
  const nameOf = (/** @type {string} */ id) => shorten(group.members?.find((one) => one.id === id)?.name ?? t("nobody", "없음"));
  return h("tr", { "data-key": row.partition },
    h("td", {}, row.partition),
    h("td", {}, nameOf(row.owner), row.next && row.next !== row.owner && ` → ${nameOf(row.next)}`),
    [row.commit, row.end, lag].map((figure) => h("td.number", {}, figure ?? "–")),
    h("td.lag", {}, h("i", { style: `width: ${(100 * (lag ?? 0)) / longest}%` })));
}
