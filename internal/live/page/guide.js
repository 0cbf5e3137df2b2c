// Takes a newcomer through an experiment: predict, press, watch, and then the answer.
import { chapterLink } from "./book.js";
import { button, h } from "./dom.js";
import { cast, experiments } from "./experiments.js";
import { act } from "./server.js";
import { change, state, t } from "./state.js";

/** @import {Step} from "./experiments.js" */
/** @import {Trial} from "./types.js" */

const nobody = { leader: 0, follower: 0 };

/** The data-subject that the last step has told the reader to watch. */
let subject = "";

for (const event of ["wheel", "keydown", "pointerdown"]) addEventListener(event, () => (subject = ""), { passive: true });

/** Keeps it in view until the reader does something, as a group appears late and then grows. */
export function showSubject() {
  if (subject) document.querySelector(`[data-subject="${subject}"]`)?.scrollIntoView({ block: "nearest" });
}

function toggleGuide() {
  localStorage.setItem("glass-guide", state.guideOpen ? "closed" : "open");
  change({ guideOpen: !state.guideOpen });
}

export function guide() {
  if (!state.panel) return undefined;
  if (!state.guideOpen) return h("div.reopen", {}, button(t("Experiments", "실험"), toggleGuide));
  return h("section.guide", { "aria-label": t("Experiments", "실험") }, state.trial ? trial(state.trial) : menu());
}

function menu() {
  const brokers = cast();
  const begin = (/** @type {number} */ index) => () => change({ trial: { index, brokers: brokers ?? nobody, done: 0 } });
  return [
    h("div.title", {}, h("h2", {}, t("New here? Try an experiment", "처음이라면 실험부터 해 보세요")), button(t("Close", "닫기"), toggleGuide)),
    h("div.menu", {}, experiments(nobody).map(({ title, replicated }, i) => button(title, (!replicated || Boolean(brokers)) && begin(i)))),
    !brokers && h("p.hint", {}, t("The rest need orders-0 on the page, with three brokers that are all well.", "나머지 실험은 orders-0이 화면에 있고 그 브로커 세 대가 모두 정상일 때 할 수 있습니다.")),
  ];
}

/** @param {Trial} now */
function trial(now) {
  const { title, chapter, question, choices, right, steps, answer } = experiments(now.brokers)[now.index];
  const predicted = now.prediction !== undefined;
  const predict = (/** @type {number} */ prediction) => () => change({ trial: { ...now, prediction } });
  return [
    h("div.title", {}, h("h2", {}, title), button(t("Back", "목록"), () => change({ trial: undefined }))),
    h("p", {}, question),
    now.done === 0
      ? h("div.choices", { role: "group", "aria-label": t("Your prediction", "내 예상") }, choices.map((choice, i) => button(choice, predict(i), { "aria-pressed": i === now.prediction })))
      : h("p.hint", {}, t("Your prediction: ", "내 예상: "), choices[now.prediction ?? 0]),
    !predicted && h("p.hint", {}, t("Choose your prediction first.", "먼저 예상을 고르세요.")),
    steps[now.done - 1]?.watch && h("p.watch", {}, h("b", {}, t("Watch ", "볼 곳 ")), steps[now.done - 1].watch),
    predicted && now.done < steps.length && h("button.primary", { type: "button", onclick: () => void run(now, steps[now.done]) }, `${now.done + 1}. ${steps[now.done].label}`),
    now.done === steps.length && h("p.answer", {},
      h("b", {}, now.prediction === right ? t("As you predicted. ", "예상이 맞았습니다. ") : t("Not as you predicted. ", "예상과 다릅니다. ")), answer, " ", chapterLink(chapter)),
  ];
}

/**
 * @param {Trial} now
 * @param {Step} step
 */
async function run(now, { actions }) {
  location.hash = "#cluster";
  ({ subject } = experiments(now.brokers)[now.index]);
  change({ trial: { ...now, done: now.done + 1 } });
  for (const [name, details] of actions) {
    if (!(await act(name, details))) return change({ trial: now });
  }
}
