// The search dialog. ranking.js chooses its results, and landing.js marks the words on the page that one leads to.
"use strict";

{
  const korean = document.documentElement.lang === "ko";
  const edition = new URL(document.documentElement.dataset.edition ?? "", location.href);
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("search"));
  const input = /** @type {HTMLInputElement} */ (document.getElementById("query"));
  const status = /** @type {HTMLElement} */ (document.getElementById("search-status"));
  const results = /** @type {HTMLElement} */ (document.getElementById("results"));

  const shown = 40;
  const labels = korean
    ? { chapter: "본문", problem: "증상", term: "용어", setting: "설정", doc: "매뉴얼", code: "코드", idle: "설정" }
    : { chapter: "Chapter", problem: "Problem", term: "Glossary", setting: "Setting", doc: "Manual", code: "Code", idle: "Setting" };

  /** @type {Index | undefined} */
  let index;

  /** @param {string} tag @param {string} text @param {RegExp} found */
  function marked(tag, text, found) {
    const element = document.createElement(tag);
    text.split(found).forEach((part, i) => element.append(i % 2 ? Object.assign(document.createElement("mark"), { textContent: part }) : part));
    return element;
  }

  /** The words that were found go into the address, the best first. Code and settings have their own marks. @param {Hit} hit */
  function address({ entry, found, phrase }) {
    const url = new URL(entry.path, edition);
    if (["code", "setting", "idle"].includes(entry.kind)) return url.href;
    const text = `${entry.title}\n${entry.text}`;
    const words = [text.match(phrase)?.[0], ...text.split(found).filter((_, i) => i % 2)].flatMap((word) => word?.toLowerCase() ?? []);
    for (const word of [...new Set(words)].slice(0, 10)) url.searchParams.append("mark", word);
    return url.href;
  }

  /** @param {Hit} hit */
  function result(hit) {
    const { entry, found, phrase } = hit;
    const at = [entry.text.search(phrase), entry.text.search(found), 0].find((i) => i >= 0) ?? 0;
    const from = at < 50 ? 0 : entry.text.lastIndexOf(" ", at - 30) + 1;
    const link = Object.assign(document.createElement("a"), { href: address(hit) });
    link.dataset.kind = entry.kind;
    const where = Object.assign(document.createElement("small"), { textContent: [labels[entry.kind], entry.where].filter(Boolean).join(" · ") });
    link.append(where, marked("b", entry.title, found), marked("span", (from ? "… " : "") + entry.text.slice(from, from + 260), found));
    const item = document.createElement("li");
    item.append(link);
    return item;
  }

  function search() {
    if (!index) return;
    const hits = ranking.find(index, input.value);
    results.replaceChildren(...hits.slice(0, shown).map(result));
    results.scrollTop = 0;
    status.textContent = input.value.trim() ? summary(hits.length) : "";
  }

  /** @param {number} count */
  function summary(count) {
    if (count === 0) return korean ? "찾은 것이 없습니다. 낱말을 줄여 보세요." : "Nothing found. Try fewer words.";
    if (count > shown) return korean ? `${count}건 중 가장 가까운 ${shown}건` : `The closest ${shown} of ${count}`;
    return korean ? `${count}건` : `${count} found`;
  }

  function open() {
    if (!dialog.open) dialog.showModal();
    input.select();
    if (document.getElementById("search-index")) return;
    status.textContent = korean ? "불러오는 중…" : "Loading…";
    const script = Object.assign(document.createElement("script"), { id: "search-index", src: new URL("search.js", edition).href });
    script.addEventListener("error", () => {
      script.remove();
      status.textContent = korean ? "검색 색인을 불러오지 못했습니다. glass book이 실행 중인가요?" : "The index did not load. Is glass book still running?";
    });
    document.head.append(script);
  }

  document.addEventListener("search-index", (event) => {
    index = /** @type {CustomEvent<Index>} */ (event).detail;
    search();
  });
  document.getElementById("show-search")?.addEventListener("click", open);
  input.addEventListener("input", search);
  document.addEventListener("keydown", (event) => {
    if (dialog.open || !(event.ctrlKey || event.metaKey ? event.code === "KeyK" : event.key === "/")) return;
    event.preventDefault();
    open();
  });
  dialog.addEventListener("click", (event) => {
    if (event.target === dialog) dialog.close();
    if (!(event.target instanceof Element) || !event.target.closest("a")) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // the result opens elsewhere, and the list stays
    history.replaceState({ ...history.state, query: input.value }, "");
    dialog.close();
  });

  /** Back from a result returns to the list that it was chosen from. */
  function resume() {
    const { query, ...rest } = history.state ?? {};
    if (query === undefined) return;
    history.replaceState(rest, "");
    input.value = query;
    open();
    search();
  }
  addEventListener("pageshow", resume);
  addEventListener("popstate", resume);

  dialog.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // this key only ends a Korean syllable
    /** @type {HTMLElement[]} */
    const stops = [input, ...results.querySelectorAll("a")];
    const at = stops.findIndex((stop) => stop === document.activeElement);
    if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else return;
    event.preventDefault();
  });
}
