// The way to what does not fit on the page: by name, or a page at a time.
import { button, h } from "./dom.js";
import { change, state, t } from "./state.js";

/** @import {Paging} from "./types.js" */

/** @param {Paging[]} lists */
export function finder(lists) {
  const oninput = (/** @type {Event} */ event) =>
    change({ focus: { find: /** @type {HTMLInputElement} */ (event.currentTarget).value.trim(), partitions: 0, groups: 0, clients: 0 } });
  const needed = state.focus.find !== "" || lists.some(({ total, size }) => total > size) || document.activeElement?.id === "find";
  return needed && h("label.finder", {},
    h("span", {}, t("Find by name", "이름으로 찾기")),
    h("input", { id: "find", type: "search", value: state.focus.find, autocomplete: "off", spellcheck: "false", oninput }));
}

/**
 * @param {"partitions" | "groups" | "clients"} list
 * @param {Paging} paging
 * @param {string} noun
 */
export function pager(list, { page, size, found, total }, noun) {
  if (found === total && total <= size) return undefined;
  const [first, last] = [Math.min(found, page * size + 1), Math.min(found, (page + 1) * size)];
  const turn = (/** @type {number} */ by) => () => change({ focus: { ...state.focus, [list]: page + by } });
  return h("div.pager", { "data-list": list },
    h("span.hint", {}, found > size
      ? t(`${first} to ${last} of ${found} ${noun}, the active ones first`, `${noun} ${found}개 중 ${first}~${last}번째(활동 중인 것 먼저)`)
      : t(`${found} of ${total} ${noun} match`, `${noun} ${total}개 중 ${found}개 일치`)),
    found > size && [button(t("Previous", "이전"), page > 0 && turn(-1)), button(t("Next", "다음"), last < found && turn(1))]);
}
