// Changes the language, and keeps the reader's place and open answers.
"use strict";

{
  const language = /** @type {HTMLAnchorElement} */ (document.getElementById("language"));
  const answers = [...document.querySelectorAll("details")];

  /** The height in the window that counts as being read. */
  const eye = 100;

  /** Both languages have the same headings, so the place is counted from the last of them. */
  const headings = [...document.querySelectorAll("main :is(h2, h3)")];

  /** Between two headings they have these in the same order too. */
  const marks = [...document.querySelectorAll("main :is(h2, h3, .snippet, .picture, details, .settings tr, .file .line)")];

  /** The top of the page, the top of each mark, and the end. A stretch lies between two of them. */
  const tops = () => [0, ...marks.map((mark) => mark.getBoundingClientRect().top + scrollY), document.documentElement.scrollHeight];

  /** The stretch that a heading begins, or the first for -1. @param {number} heading */
  const stretchOf = (heading) => marks.indexOf(headings[heading]) + 1;

  /** @typedef {{ path: string, heading: number, after: number, part: number, open: boolean[] }} Place */

  language.addEventListener("click", () => {
    localStorage.setItem("glass-language", language.lang);
    if (/^#L\d/.test(location.hash)) language.hash = location.hash;
    if (scrollY === 0) return;
    const at = tops();
    const stretch = at.findLastIndex((top) => top <= scrollY + eye);
    const heading = headings.findLastIndex((_, i) => stretchOf(i) <= stretch);
    const part = (scrollY + eye - at[stretch]) / (at[stretch + 1] - at[stretch]);
    /** @type {Place} */
    const place = { path: language.pathname, heading, after: stretch - stretchOf(heading), part, open: answers.map((answer) => answer.open) };
    sessionStorage.setItem("glass-place", JSON.stringify(place));
  });

  // Pictures have their heights only once the page has loaded.
  addEventListener("load", () => {
    /** @type {Place | null} */
    const place = JSON.parse(sessionStorage.getItem("glass-place") ?? "null");
    sessionStorage.removeItem("glass-place");
    if (place?.path !== location.pathname) return;
    answers.forEach((answer, i) => (answer.open = place.open[i]));
    const stretch = stretchOf(place.heading) + place.after;
    const [from, to = from] = tops().slice(stretch);
    scrollTo(0, from + place.part * (to - from) - eye);

    // Tab goes on from here, and not from the top.
    const mark = marks[stretch - 1];
    if (!(mark instanceof HTMLElement)) return;
    if (!mark.matches("a")) mark.tabIndex = -1;
    mark.focus({ preventScroll: true });
  });

  /**
   * Tabbing to the bar drags the page past every link on the way. So this is where the
   * page was when the current run of Tab, or of Shift-Tab, began.
   * @type {{ backwards: boolean, top: number } | undefined}
   */
  let run;
  document.addEventListener("keydown", (event) => {
    if (event.key === "Shift") return;
    if (event.key !== "Tab") run = undefined;
    else if (run?.backwards !== event.shiftKey) run = { backwards: event.shiftKey, top: scrollY };
  });
  for (const kind of ["wheel", "pointerdown"]) addEventListener(kind, () => (run = undefined), { passive: true });
  document.querySelector(".bar")?.addEventListener("focusin", () => {
    if (run) scrollTo(0, run.top);
  });

  // The key in L's position types ㅣ on a Korean keyboard.
  document.addEventListener("keydown", (event) => {
    const isL = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === "l" : event.code === "KeyL";
    if (isL && !event.ctrlKey && !event.metaKey && !event.altKey && !document.querySelector("dialog[open]")) language.click();
  });
}
