// The frame of the page, and the loops that keep it fresh.
import { bookLink } from "./book.js";
import { charts } from "./charts.js";
import { clients } from "./clients.js";
import { button, h, update } from "./dom.js";
import { finder } from "./finder.js";
import { groups } from "./groups.js";
import { guide, showSubject } from "./guide.js";
import { inside } from "./inside.js";
import { nodes } from "./nodes.js";
import { loadAbout, refreshCluster, refreshHistory, refreshInside, refreshRecords, refreshStory } from "./server.js";
import { spotlight, stage } from "./stage.js";
import { change, place, state, t } from "./state.js";
import { latest, timeline } from "./timeline.js";
import { topics } from "./topics.js";
import { waits } from "./waits.js";

function header() {
  const other = state.language === "ko" ? "en" : "ko";
  const switchLanguage = () => {
    localStorage.setItem("glass-language", other);
    change({ language: other });
  };
  return h("header.top", {},
    h("h1", {}, "Glassbroker ", h("span", {}, state.about.title[state.language])),
    state.panel && h("p.bootstrap", {}, "bootstrap.servers ", h("code", {}, state.panel.bootstrap)),
    h("div.tools", {},
      bookLink(),
      button(t("한국어", "English"), switchLanguage, { lang: other }),
      h("button", { type: "button", "data-switch-theme": "", "aria-label": t("Light or dark", "밝게 또는 어둡게") }, "◐")));
}

function tabs() {
  const { tab, node } = place();
  /** @type {(name: string, href: string, label: string) => HTMLElement} */
  const link = (name, href, label) => h(`a.to-${name}`, { href, "aria-current": tab === name }, label);
  return h("nav.tabs", { "aria-label": t("Views", "화면") },
    link("cluster", "#cluster", t("Topics and groups", "토픽과 그룹")),
    link("clients", "#clients", t("Clients", "클라이언트")),
    link("inside", node ? `#inside-${node.id}` : "#inside", t("Inside a node", "노드 내부")),
    link("timeline", "#timeline", t("Timeline", "타임라인")));
}

function cluster() {
  const { partitionPaging, groupPaging } = state.view;
  return h("div.cluster", {}, finder([partitionPaging, groupPaging]), topics(), groups(), charts());
}

function alerts() {
  return h("div.alerts", { role: "alert" },
    !state.connected && h("p.lost", {}, t("glass does not answer. This is the last that was seen of the cluster.", "glass가 응답하지 않습니다. 지금 화면은 마지막으로 본 상태입니다.")),
    state.refusal && h("p.refusal", {}, h("span", {}, state.refusal[state.language]), button(t("Close", "닫기"), () => change({ refusal: undefined }))));
}

function draw() {
  const { tab } = place();
  const view = { clients, inside }[tab] ?? cluster;
  document.documentElement.lang = state.language;
  document.title = `${state.about.title[state.language]} · Glassbroker`;
  update(/** @type {HTMLElement} */ (document.getElementById("app")),
    h("div", { id: "app", "data-tab": tab, "data-connected": String(state.connected), "data-lab": String(Boolean(state.stage)) },
      h("a.skip", { href: "#timeline" }, t("Skip to the timeline", "타임라인으로 건너뛰기")),
      header(),
      h("main", {}, h("div.head", {}, stage(), nodes()), tabs(), view()),
      h("div.side", {}, guide(), timeline(), waits()),
      h("footer", {}, alerts(), latest())));
  // On a narrow screen the step or the experiment would scroll away.
  if (matchMedia("(max-width: 62rem)").matches) return;
  if (state.stage) spotlight();
  else showSubject();
}

/**
 * Never has two of one request under way, and rests while the tab is hidden.
 * @param {() => Promise<void>} refresh
 * @param {number} milliseconds
 */
async function repeat(refresh, milliseconds) {
  for (;;) {
    if (!document.hidden) await refresh();
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}

await loadAbout();
const korean = state.about.language === "ko" || navigator.language.startsWith("ko");
state.language = (localStorage.getItem("glass-language") ?? (korean ? "ko" : "en")) === "ko" ? "ko" : "en";
addEventListener("statechange", draw);
addEventListener("hashchange", () => {
  draw();
  // On a phone the cards fill the first screen, and the chosen view is below them.
  if (matchMedia("(max-width: 40rem)").matches) document.querySelector(".tabs")?.scrollIntoView();
  void refreshInside();
  void refreshStory();
});
void repeat(refreshCluster, 300);
void repeat(refreshInside, 1000);
void repeat(refreshRecords, 600);
void repeat(refreshStory, 700);
void repeat(refreshHistory, 2000);
