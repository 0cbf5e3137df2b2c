// A lab's present step, and the part of the cluster that it is changing, for a room.
import { badge, h } from "./dom.js";
import { say, state, t } from "./state.js";

const shownResults = 2;

export function stage() {
  if (!state.stage?.step) return undefined;
  const { step, title, results = [], kind, text, paused } = state.stage;
  const labels = { predict: t("Predict", "예상해 보세요"), next: t("Next", "다음 명령"), command: t("Ran", "실행"), waiting: t("Waiting until", "기다리는 중") };
  return h("section.stage", { "aria-label": t("The lab's step", "실습 단계") },
    h("div.title", {}, h("h2", {}, `${step}. ${say(title)}`), paused && badge("accent", t("waits for Enter", "Enter 대기 중"))),
    kind !== "predict" && results.slice(-shownResults).map(({ text: found, passed }) => h(`p.result.${passed ? "" : "failed"}`, {}, say(found))),
    kind && h("p.doing", { "data-kind": kind }, h("b", {}, labels[kind]), " ", h(kind === "next" || kind === "command" ? "code" : "span", {}, say(text))));
}

/** Each subject's data-shape and data-figures at the last drawing. @type {Map<string | undefined, DOMStringMap>} */
let before = new Map();
/** @type {HTMLElement | undefined} */
let subject;
// A new leader or member is not left for a figure that ticks elsewhere, nor a reader who scrolls.
let shapeHolds = 0;
let readerHolds = 0;

for (const event of ["wheel", "touchmove", "keydown", "pointerdown"]) {
  addEventListener(event, () => {
    subject = undefined;
    readerHolds = performance.now() + 10_000;
  }, { passive: true });
}

/** Marks what has changed since the last drawing, and keeps it in view below the step. */
export function spotlight() {
  const all = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-subject]"))];
  const changed = (/** @type {string} */ what) => all.filter(({ dataset }) => before.get(dataset.subject)?.[what] !== dataset[what]);
  const [reshaped, counted] = [changed("shape"), changed("figures")];
  before = new Map(all.map(({ dataset }) => [dataset.subject, { ...dataset }]));
  for (const element of reshaped) element.animate({ outline: ["3px solid #f2a81d", "3px solid transparent"] }, 2500);

  const now = performance.now();
  const below = (/** @type {HTMLElement[]} */ elements) => elements.filter((element) => !element.closest(".head"));
  if (below(reshaped).length > 0) shapeHolds = now + 5000;
  const candidates = below(reshaped).length > 0 || now < shapeHolds ? below(reshaped) : below(counted);
  if (now > readerHolds && !candidates.some((element) => element === subject)) subject = candidates[0] ?? subject;
  document.documentElement.style.scrollPaddingTop = `${(document.querySelector(".head")?.clientHeight ?? 0) + 8}px`;
  subject?.scrollIntoView({ block: "nearest" });
}
