// What a request asked, and what came of it.
import { chapterLink } from "./book.js";
import { badge, h } from "./dom.js";
import { say, t } from "./state.js";

/** @import {Account, Refusal} from "./types.js" */

/** @param {Account} account */
export function account({ says, refusal, parts = [], cut }) {
  const refusals = [refusal, ...parts.map((part) => part.refusal)].flatMap((one) => one ?? []);
  const meanings = [...new Map(refusals.map((one) => [one.code, one])).values()].filter(({ means }) => means.en);
  return h("div.account", {},
    (says.en || refusal) && h("p", {}, say(says), " ", code(refusal)),
    parts.length > 0 && h("ul.parts", {}, parts.map((part) => h("li", {}, h("b", {}, part.name), " ", say(part.says), " ", code(part.refusal)))),
    cut && h("p.hint", {}, t("It has more partitions than these.", "파티션이 더 있지만 생략했습니다.")),
    meanings.map(({ means, chapter }) => h("p.hint", {}, say(means), " ", chapter !== undefined && chapterLink(chapter))));
}

/** @param {Refusal | undefined} refusal */
function code(refusal) {
  return refusal && badge(refusal.expected ? "" : "bad", refusal.code);
}

/** @param {Account | undefined} account */
export function isRefused(account) {
  return [account, ...(account?.parts ?? [])].some((one) => one?.refusal && !one.refusal.expected);
}
