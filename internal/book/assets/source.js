// Shows source: the marked lines of a file's own page, and the pane beside a chapter.
// It runs in <head>, so that the columns are settled before anything is drawn.
"use strict";

{
  const root = document.documentElement;
  const wide = matchMedia("(min-width: 1100px)"); // as in book.css
  const first = document.currentScript?.dataset.beside;
  const edition = new URL(".", new URL(root.dataset.edition ?? "", location.href));
  const sources = `${edition}source/`;

  // A page that was opened from a disk may not fetch, so there every file has the whole window.
  const canFetch = location.protocol !== "file:";
  root.classList.toggle("can-fetch", canFetch);

  /** @param {string} id */
  const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

  /** @param {string} url */
  const isSource = (url) => url.startsWith(sources) && !url.startsWith(`${sources}index.html`);

  /**
   * What the pane has shown, as addresses below source/. The last is what it shows now.
   * Each entry of the browser's history has its own, and the latest outlives a change of language.
   * @type {string[]}
   */
  let trail = [];
  const trailKey = `glass-source:${location.pathname.slice(edition.pathname.length)}`;
  if (canFetch && !isSource(location.href)) {
    const kept = sessionStorage.getItem(trailKey);
    if (history.state?.trail) trail = history.state.trail;
    else if (kept) trail = JSON.parse(kept);
    else if (first && localStorage.getItem("glass-source") !== "closed") trail = [below(first)];
  }
  root.classList.toggle("beside", trail.length > 0);

  /** Where the reader has scrolled to in the last file of a trail is kept under this key. @param {string[]} steps */
  const placeKey = (steps) => `${trailKey}:${steps.length}:${steps.at(-1)}`;

  /** @param {Element} code */
  function placeIn(code) {
    const top = code.getBoundingClientRect().top;
    const lines = [...code.querySelectorAll(".line")];
    const line = lines.findLastIndex((line, i) => i === 0 || line.getBoundingClientRect().top <= top);
    return { line, offset: lines[line].getBoundingClientRect().top - top };
  }

  /** Returns to the kept place, and goes on keeping it. @param {Element} code */
  function keepPlace(code) {
    const key = placeKey(trail);
    /** @type {ReturnType<typeof placeIn> | null} */
    const place = JSON.parse(sessionStorage.getItem(key) ?? "null");
    const line = place && code.querySelectorAll(".line")[place.line];
    if (line) code.scrollTop += line.getBoundingClientRect().top - code.getBoundingClientRect().top - place.offset;
    code.addEventListener("scroll", () => {
      if (code.clientHeight > 0) sessionStorage.setItem(key, JSON.stringify(placeIn(code)));
    });
  }

  /** @param {string} href */
  function below(href) {
    return new URL(href, location.href).href.slice(sources.length);
  }

  /**
   * Marks the lines that #L41 or #L41-L60 names.
   * @param {Element} file
   * @param {string} hash
   * @returns {Element | undefined} the first of them
   */
  function mark(file, hash) {
    const [, from, to = from] = /^#L(\d+)(?:-L(\d+))?$/.exec(hash) ?? [];
    const lines = [...file.querySelectorAll(".line")];
    lines.forEach((line, i) => line.classList.toggle("marked", i + 1 >= Number(from) && i + 1 <= Number(to)));
    return lines[Number(from) - 1];
  }

  /** @param {Element | undefined} line @param {Element} scroller */
  function reveal(line, scroller) {
    const header = scroller === root ? document.querySelector("main header") : scroller.previousElementSibling;
    const top = header?.getBoundingClientRect().bottom ?? 0;
    scroller.scrollTop = line ? scroller.scrollTop + line.getBoundingClientRect().top - top - scroller.clientHeight / 8 : 0;
  }

  /** Makes the pane show the end of the trail. @param {boolean} [focus] */
  async function show(focus) {
    const asked = trail;
    const wanted = trail.at(-1);
    root.classList.toggle("beside", wanted !== undefined);
    document.getElementById("show-source")?.setAttribute("aria-pressed", String(wanted !== undefined));
    element("pane-back").toggleAttribute("disabled", trail.length < 2);
    if (wanted === undefined || !wide.matches) return;

    const url = new URL(sources + wanted);
    const response = await fetch(url);
    const file = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".file");
    if (trail !== asked) return; // a later click has overtaken this one
    if (!file) throw new Error(`${url} has no source`);
    for (const link of file.querySelectorAll("a")) link.href = new URL(link.getAttribute("href") ?? "", url).href;
    element("pane-file").replaceChildren(file);
    const code = /** @type {HTMLElement} */ (file.querySelector(".code"));
    const line = mark(file, url.hash);
    reveal(line, code);
    keepPlace(code);
    if (!focus) return;
    // From the marked line the arrows scroll the file, and Tab goes on to the names in it.
    line?.setAttribute("tabindex", "-1");
    (line instanceof HTMLElement ? line : code).focus({ preventScroll: true });
  }

  const topmost = () => [...document.querySelectorAll("article > *, article tr")].find((block) => block.getBoundingClientRect().top > 0);

  /**
   * Changes the trail. The text gets wider or narrower, so what is being read is held in place.
   * @param {string[]} next
   * @param {Element | null} [held]
   * @param {boolean} [focus] whether the keyboard moves into the pane
   */
  function go(next, held = topmost(), focus = false) {
    const before = held?.getBoundingClientRect().top ?? 0;
    trail = next;
    sessionStorage.setItem(trailKey, JSON.stringify(trail));
    history.replaceState({ ...history.state, trail }, "");
    // When the pane cannot get a file, the browser's own attempt says why.
    show(focus).catch(() => location.assign(sources + next.at(-1)));
    if (held) scrollBy(0, held.getBoundingClientRect().top - before);
  }

  /** Where the keyboard returns to when it leaves the pane. @type {HTMLElement | null} */
  let origin = null;

  /** @param {MouseEvent} event */
  function follow(event) {
    const { target } = event;
    if (!(target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    const onSnippet = getSelection()?.isCollapsed ? target.closest(".snippet")?.querySelector("a") : null;
    const link = target.closest("a") ?? onSnippet;
    if (!link || !isSource(link.href) || link.matches(".self, #language, #results a")) return;
    if (!canFetch || !wide.matches || isSource(location.href)) {
      if (!link.contains(target)) link.click();
      return;
    }
    event.preventDefault();
    const inPane = element("pane").contains(link);
    if (!inPane) origin = link;
    const next = below(link.href);
    const steps = next === trail.at(-1) ? [...trail] : [...trail, next];
    sessionStorage.removeItem(placeKey(steps));
    if (steps.length > trail.length) history.pushState({ followed: true }, "");
    // A key's click has no count. In Firefox it has one, but no kind of pointer.
    const byKey = event.detail === 0 || (event instanceof PointerEvent && event.pointerType === "");
    go(steps, inPane ? null : target, byKey);
  }

  /** The pane's arrow is the browser's Back, unless the entry before this one is not the pane's. */
  function back() {
    if (history.state?.followed) history.back();
    else go(trail.slice(0, -1), null);
  }

  /** Shows the trail of the history's current entry. A new entry, such as a jump to a heading, takes the pane as it is. */
  function followHistory() {
    /** @type {string[] | undefined} */
    const kept = history.state?.trail;
    if (!kept) history.replaceState({ ...history.state, trail }, "");
    else if (kept.join() !== trail.join()) go(kept, null);
  }

  function close() {
    localStorage.setItem("glass-source", "closed");
    go([]);
    (origin ?? element("main")).focus({ preventScroll: true });
  }

  /** @param {boolean} scroll */
  function markOwnPage(scroll) {
    const file = document.querySelector("main .file");
    const line = file ? mark(file, location.hash) : undefined;
    if (line && scroll) reveal(line, root);
  }

  document.addEventListener("DOMContentLoaded", () => {
    document.addEventListener("click", follow);
    element("pane-close").addEventListener("click", close);
    element("pane-back").addEventListener("click", back);
    element("pane").addEventListener("keydown", ({ key }) => {
      if (key === "Escape") (origin ?? element("main")).focus({ preventScroll: true });
    });
    document.getElementById("show-source")?.addEventListener("click", () => {
      if (trail.length > 0 || !first) return close();
      localStorage.removeItem("glass-source");
      go([below(first)]);
    });
    const showOrClose = () => show().catch(() => go([]));
    wide.addEventListener("change", showOrClose);
    void showOrClose();
    followHistory();
    addEventListener("popstate", followHistory);
    addEventListener("hashchange", () => markOwnPage(true));
  });

  // The browser's own jump to #L41 comes last of all, and knows nothing of ranges.
  addEventListener("load", () => {
    const visit = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
    markOwnPage(visit?.type === "navigate");
  });
}
