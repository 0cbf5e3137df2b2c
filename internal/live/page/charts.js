// The last five minutes, in three small charts.
import { h } from "./dom.js";
import { state, t } from "./state.js";

/** @typedef {"throughput" | "lag" | "underReplicated"} Figure */

const seconds = 300;
const height = 40;

export function charts() {
  return h("section.charts", { "aria-label": t("The last five minutes", "최근 5분") },
    chart("throughput", t("Records a second", "초당 레코드")),
    chart("lag", t("Lag of all groups", "전체 컨슈머 랙")),
    chart("underReplicated", t("Under-replicated partitions", "복제 부족 파티션")));
}

/**
 * @param {Figure} figure
 * @param {string} title
 */
function chart(figure, title) {
  const now = state.history.at(-1)?.[figure];
  const peak = Math.max(0, ...state.history.map((sample) => sample[figure] ?? 0));
  return h("figure.chart", { "data-key": figure },
    h("figcaption", {},
      h("span", {}, title),
      h("b", {}, now === undefined ? t("not known", "알 수 없음") : rounded(now)),
      h("span.peak", {}, t(`5 min peak ${rounded(peak)}`, `5분간 최대 ${rounded(peak)}`))),
    h("svg", { viewBox: `0 -1 ${seconds} ${height + 2}`, preserveAspectRatio: "none", "aria-hidden": true }, h("path", { d: outline(figure, peak) })));
}

const rounded = (/** @type {number} */ value) => (value < 10 ? Math.round(value * 10) / 10 : Math.round(value));

/**
 * The line breaks where no node could give the figure.
 * @param {Figure} figure
 * @param {number} peak
 */
function outline(figure, peak) {
  const end = state.history.at(-1)?.time ?? 0;
  return state.history.map(({ time, [figure]: value }, i) => {
    if (value === undefined) return "";
    const pen = state.history[i - 1]?.[figure] === undefined ? "M" : "L";
    return `${pen}${(seconds - (end - time) / 1000).toFixed(1)} ${(height - (height * value) / (peak || 1)).toFixed(1)}`;
  }).join("");
}
