// Keeps the reader's place across a change of language, and tends the contents and the copy buttons.
"use strict";

{
  const root = document.documentElement;
  const korean = root.lang === "ko";
  const language = /** @type {HTMLAnchorElement} */ (document.getElementById("language"));
  const contents = /** @type {HTMLElement} */ (document.getElementById("contents"));
  const answers = [...document.querySelectorAll("details")];

  /** The height in the window that counts as being read. */
  const eye = 100;

  /** Both languages have these, in the same order. Their heights divide the page into stretches. */
  function landmarks() {
    const marks = document.querySelectorAll("main :is(h2, h3, .snippet, .picture, details, .settings tr, .file .line)");
    return [0, ...[...marks].map((mark) => mark.getBoundingClientRect().top + scrollY), root.scrollHeight];
  }

  /** @typedef {{ path: string, stretch: number, part: number, open: boolean[] }} Place */

  language.addEventListener("click", () => {
    localStorage.setItem("glass-language", language.lang);
    if (/^#L\d/.test(location.hash)) language.hash = location.hash;
    if (scrollY === 0) return;
    const tops = landmarks();
    const stretch = tops.findLastIndex((top) => top <= scrollY + eye);
    const part = (scrollY + eye - tops[stretch]) / (tops[stretch + 1] - tops[stretch]);
    /** @type {Place} */
    const place = { path: language.pathname, stretch, part, open: answers.map((answer) => answer.open) };
    sessionStorage.setItem("glass-place", JSON.stringify(place));
  });

  // Pictures have their heights only once the page has loaded.
  addEventListener("load", () => {
    /** @type {Place | null} */
    const place = JSON.parse(sessionStorage.getItem("glass-place") ?? "null");
    sessionStorage.removeItem("glass-place");
    if (place?.path !== location.pathname) return;
    answers.forEach((answer, i) => (answer.open = place.open[i]));
    const [from, to = from] = landmarks().slice(place.stretch);
    scrollTo(0, from + place.part * (to - from) - eye);
  });

  const sections = [...contents.querySelectorAll(".sections a")];
  const headings = [...document.querySelectorAll("main h2")];
  function markSection() {
    const current = headings.findLastIndex((heading) => heading.getBoundingClientRect().top <= eye);
    sections.forEach((link, i) => link.classList.toggle("current", i === current));
  }
  addEventListener("scroll", markSection, { passive: true });

  function revealPage() {
    const current = contents.querySelector("[aria-current]");
    if (current instanceof HTMLElement) contents.scrollTop = current.offsetTop - contents.clientHeight / 2;
  }
  revealPage();
  contents.addEventListener("toggle", revealPage);
  contents.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")) contents.togglePopover(false);
  });

  // Only a secure page has a clipboard, and one that is served to a network is not.
  for (const block of navigator.clipboard ? document.querySelectorAll(".block[data-kind=sh]") : []) {
    const commands = block.textContent ?? "";
    const button = block.appendChild(document.createElement("button"));
    const label = (button.textContent = korean ? "복사" : "Copy");
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(commands.trimEnd());
      button.textContent = korean ? "복사됨" : "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    });
  }
}
