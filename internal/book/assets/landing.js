// Marks the words that a search found, which ?mark= lists, and brings the best into view.
"use strict";

{
  const words = new URLSearchParams(location.search).getAll("mark").filter((word) => word.trim()).slice(0, 10);

  /** The heading that the address names, or the title, and what follows up to the next heading. */
  function section() {
    const headings = [...document.querySelectorAll("article > :is(h1, h2, h3, h4)")];
    const heading = headings.find(({ id }) => `#${encodeURI(id)}` === location.hash) ?? headings[0];
    const blocks = heading ? [heading] : [];
    for (let block = heading?.nextElementSibling; block && !headings.includes(block); block = block.nextElementSibling) blocks.push(block);
    return blocks;
  }

  /** @param {Element} block */
  function textsIn(block) {
    const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
    return texts.filter((text) => !text.parentElement?.closest(".snippet, button"));
  }

  /** A line of the Markdown may end wherever a space is. @param {string} word */
  const pattern = (word) => ranking.beginning(word).replaceAll(" ?", " ").replace(/ +/g, "\\s*");

  /** @param {Element[]} blocks @returns {HTMLElement[]} */
  function markIn(blocks) {
    const found = new RegExp(`(${words.map(pattern).join("|")})`, "i");
    for (const text of blocks.flatMap(textsIn).filter((text) => !text.parentElement?.matches("mark"))) {
      const parts = text.data.split(found);
      text.replaceWith(...parts.map((part, i) => (i % 2 ? Object.assign(document.createElement("mark"), { textContent: part }) : part)));
    }
    return blocks.flatMap((block) => [...block.querySelectorAll("mark")]);
  }

  /** @param {boolean} scroll */
  function land(scroll) {
    const marks = markIn(section());
    for (const mark of marks) mark.closest("details")?.setAttribute("open", "");
    const best = new RegExp(`^${pattern(words[0])}$`, "i");
    const first = marks.find((mark) => best.test(mark.textContent ?? "")) ?? marks[0];
    if (scroll) first?.scrollIntoView();
  }

  if (words.length > 0) {
    // The browser's own jump to the heading comes first. On a reload or on Back, it knows the reader's place better.
    addEventListener("load", () => {
      const visit = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
      land(visit?.type === "navigate");
    });
    // A result for the same words on this page loads nothing.
    document.getElementById("results")?.addEventListener("click", ({ target }) => {
      const link = target instanceof Element && target.closest("a");
      if (link && link.pathname === location.pathname && link.search === location.search) setTimeout(() => land(true));
    });
  }
}
