// Consumer groups: who reads what, and how far behind they are.
import { chapterLink } from "./book.js";
import { badge, button, h, table } from "./dom.js";
import { consumerForm } from "./forms.js";
import { act } from "./server.js";
import { shorten, state, t } from "./state.js";

/** @import {Consumer, Group, Member, Progress} from "./types.js" */

export function groups() {
  const all = state.view.groups ?? [];
  const isMember = (/** @type {Consumer} */ consumer) =>
    all.some((group) => group.id === consumer.group && group.members?.some((member) => member.clientId === consumer.name));
  const outside = (state.panel?.consumers ?? []).filter((consumer) => consumer.running && !isMember(consumer));
  return h("section.groups", { "aria-labelledby": "groups-title" },
    h("div.heading", {}, h("h2", { id: "groups-title" }, t("Consumer groups", "컨슈머 그룹")), chapterLink(7)),
    state.panel && consumerForm(),
    all.map(group),
    outside.length > 0 && h("ul.members", {}, outside.map((consumer) =>
      h("li.member", { "data-key": consumer.name },
        h("b", {}, consumer.name), h("span.facts", {}, t(`not in ${consumer.group} yet`, `아직 ${consumer.group} 그룹 밖`)), controls(consumer)))),
    all.length + outside.length === 0 && h("p.empty", {}, t("There is no group yet.", "아직 그룹이 없습니다.")));
}

/** @param {Group} group */
function group(group) {
  const { members = [], progress = [] } = group;
  const longest = Math.max(20, ...progress.map((row) => lagOf(row) ?? 0));
  const tone = group.state === "Stable" ? "good" : group.state === "Empty" ? "" : "warn";
  const coordinator = t(`coordinator: broker ${group.coordinator}`, `코디네이터: 브로커 ${group.coordinator}`);
  return h(`article.group.${group.stale ? "stale" : ""}`, { "data-key": group.id, "aria-label": group.id },
    h("div.title", {},
      h("h3", {}, group.id), badge(tone, group.state),
      group.stale && badge("bad", t("its coordinator does not answer", "코디네이터 응답 없음")),
      group.unreadable && badge("warn", t("commits await replication", "커밋 복제 대기 중")),
      h("span.facts", {}, [coordinator, group.assignor].filter(Boolean).join(" · "))),
    members.length > 0 && h("ul.members", {}, members.map((one) => member(group, one))),
    progress.length > 0 && table(
      [t("Partition", "파티션"), t("Owner", "소유자"), t("#Commit", "#커밋"), "#HW", "#LAG", ""],
      progress.map((row) => progressRow(row, members, longest))));
}

/**
 * @param {Group} group
 * @param {Member} member
 */
function member(group, { id, clientId, partitions = [] }) {
  const consumer = state.panel?.consumers?.find(({ name, group: its }) => name === clientId && its === group.id);
  const idle = group.state === "Stable" ? t("nothing to read", "할당 없음") : t("awaiting its assignment", "할당 대기 중");
  const dead = consumer && !consumer.running;
  return h(`li.member.${dead ? "dead" : ""}`, { "data-key": id, title: shorten(id) },
    h("b", {}, clientId || shorten(id)),
    h("span.facts", {}, partitions.join(", ") || idle),
    dead ? badge("bad", t("dead, and still a member", "죽었지만 아직 멤버")) : consumer && controls(consumer));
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
 * @param {Progress} row
 * @param {Member[]} members
 * @param {number} longest
 */
function progressRow(row, members, longest) {
  const lag = lagOf(row);
  const owner = members.find(({ id }) => id === row.owner);
  return h("tr", { "data-key": row.partition },
    h("td", {}, row.partition), h("td", {}, owner ? owner.clientId || shorten(owner.id) : "–"),
    [row.commit, row.end, lag].map((figure) => h("td.number", {}, figure ?? "–")),
    h("td.lag", {}, h("i", { style: `width: ${(100 * (lag ?? 0)) / longest}%` })));
}
