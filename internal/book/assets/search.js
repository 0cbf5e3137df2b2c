// Searches the edition's index. Korean needs no dictionary for that: a term is
// looked for inside words, in every common spelling, with or without its particle.
"use strict";

{
  /** @typedef {{ kind: "chapter" | "doc" | "setting" | "idle" | "code", title: string, where: string, path: string, text: string }} Entry */
  /** @typedef {{ entries: Entry[], spellings: string[][] }} Index */

  const korean = document.documentElement.lang === "ko";
  const edition = new URL(document.documentElement.dataset.edition ?? "", location.href);
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("search"));
  const input = /** @type {HTMLInputElement} */ (document.getElementById("query"));
  const status = /** @type {HTMLElement} */ (document.getElementById("search-status"));
  const results = /** @type {HTMLElement} */ (document.getElementById("results"));

  const shown = 40;
  const weights = { chapter: 1, setting: 0.45, doc: 0.5, code: 0.2, idle: 0.15 };
  const labels = korean
    ? { chapter: "본문", setting: "설정", doc: "매뉴얼", code: "코드", idle: "설정" }
    : { chapter: "Chapter", setting: "Setting", doc: "Manual", code: "Code", idle: "Setting" };
  const particle = /(?<=[가-힣]{2}|[a-z])(?:에서는|에서|으로|이란|에게|까지|부터|[은는이가을를의에와과도로란들])$/;

  /** @type {Index | undefined} */
  let index;

  /** A long Korean word may be written with spaces, as 하이 워터마크 is. @param {string} word */
  function literal(word) {
    const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return word.length < 4 ? escaped : escaped.replace(/(?<=[가-힣])(?=[가-힣])/g, " ?");
  }

  /**
   * The pattern for one term of a query.
   * @param {string} term
   * @param {string[][]} spellings
   * @returns {string}
   */
  function pattern(term, spellings) {
    // A long Korean spelling counts inside a term too, as in 컨슈머그룹. Others must be all of it.
    const known = spellings.flat().filter((word) => word === term || (/^[가-힣]{2}/.test(word) && term.includes(word)));
    const word = known.sort((a, b) => b.length - a.length)[0];
    const stem = term.replace(particle, "");
    if (stem !== term && (!word || stem.includes(word))) return pattern(stem, spellings);
    if (!word) return literal(term);
    const others = spellings.filter((row) => row.includes(word)).flat().sort((a, b) => b.length - a.length);
    const either = others.map((other) => (/^[a-z]{1,4}$/.test(other) ? `\\b${other}` : literal(other))).join("|");
    const at = term.indexOf(word);
    const [before, after] = [term.slice(0, at), term.slice(at + word.length)];
    return [before && pattern(before, spellings), `(?:${either})`, after && pattern(after, spellings)].filter(Boolean).join(" ?");
  }

  /** @param {string} query */
  function terms(query) {
    // NFKC joins the loose letters that a Mac pastes. Letters still loose are a syllable being typed.
    const clean = query.replace(/[ㄱ-ㅣ]/g, "").normalize("NFKC").toLowerCase().replace(/\p{Cf}/gu, "");
    return clean.split(/[\s"'`“”‘’?,()]+|=\S*/).filter(Boolean).slice(0, 10);
  }

  /** Zero unless the entry has every term. @param {Entry} entry @param {RegExp[]} patterns @param {RegExp} phrase */
  function score(entry, patterns, phrase) {
    let sum = 0;
    for (const term of patterns) {
      const inTitle = entry.title.match(term)?.[0].length ?? 0;
      const inText = entry.text.match(term)?.length ?? 0;
      const inChapter = entry.kind === "chapter" && (entry.where || entry.title).match(term);
      if (!inTitle && !inText && !inChapter) return 0;
      sum += Math.log2(1 + inText) + (inTitle ? 4 + (8 * inTitle) / entry.title.length : 0) + (inChapter ? (entry.where ? 2 : 8) : 0);
    }
    if (patterns.length > 1) sum += (entry.title.match(phrase) ? 8 : 0) + 3 * Math.log2(1 + (entry.text.match(phrase)?.length ?? 0));
    return sum * weights[entry.kind];
  }

  /** Somebody who types a whole name wants that setting or function before any talk of it. @param {Entry} entry @param {string} term */
  function isNamed({ kind, title }, term) {
    if (kind === "chapter" || kind === "doc") return false;
    if (kind !== "code") return title.split(", ").includes(term);
    const name = title.slice(-term.length);
    return name.toLowerCase() === term && /[a-z][A-Z._]/.test(name) && !/\w$/.test(title.slice(0, -term.length));
  }

  /** @param {string} tag @param {string} text @param {RegExp} found */
  function marked(tag, text, found) {
    const element = document.createElement(tag);
    text.split(found).forEach((part, i) => element.append(i % 2 ? Object.assign(document.createElement("mark"), { textContent: part }) : part));
    return element;
  }

  /** @param {Entry} entry @param {RegExp} found @param {RegExp} phrase */
  function result(entry, found, phrase) {
    const at = [entry.text.search(phrase), entry.text.search(found), 0].find((i) => i >= 0) ?? 0;
    const from = at < 50 ? 0 : entry.text.lastIndexOf(" ", at - 30) + 1;
    const link = Object.assign(document.createElement("a"), { href: new URL(entry.path, edition).href, className: entry.kind });
    const where = Object.assign(document.createElement("small"), { textContent: [labels[entry.kind], entry.where].filter(Boolean).join(" · ") });
    link.append(where, marked("b", entry.title, found), marked("span", (from ? "… " : "") + entry.text.slice(from, from + 260), found));
    const item = document.createElement("li");
    item.append(link);
    return item;
  }

  function search() {
    if (!index) return;
    const { entries, spellings } = index;
    const typed = terms(input.value);
    const sources = typed.map((term) => pattern(term, spellings));
    const patterns = sources.map((source) => new RegExp(source, "gi"));
    const phrase = new RegExp(sources.join("[ .]?"), "gi");
    const hits = entries
      .map((entry) => ({ entry, points: score(entry, patterns, phrase) + (typed.length === 1 && isNamed(entry, typed[0]) ? 100 : 0) }))
      .filter(({ points }) => points > 0)
      .sort((a, b) => b.points - a.points);
    const found = new RegExp(`(${sources.join("|")})`, "i");
    results.replaceChildren(...hits.slice(0, shown).map(({ entry }) => result(entry, found, phrase)));
    results.scrollTop = 0;
    status.textContent = typed.length ? summary(hits.length) : "";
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
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog || (target instanceof Element && target.closest("a"))) dialog.close();
  });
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
