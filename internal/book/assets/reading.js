// Tends the contents and the copy buttons.
"use strict";

{
  const korean = document.documentElement.lang === "ko";
  const contents = /** @type {HTMLElement} */ (document.getElementById("contents"));

  /** The height in the window that counts as being read. */
  const eye = 100;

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

  /** @param {Element} code @returns {Promise<boolean>} whether the clipboard has it now */
  async function copy(code) {
    const commands = (code.textContent ?? "").trimEnd();
    try {
      await navigator.clipboard.writeText(commands);
      return true;
    } catch {
      // Only a secure page has navigator.clipboard, and one that is served to a network is not.
      getSelection()?.selectAllChildren(code);
      /** @param {ClipboardEvent} event */
      const supply = (event) => {
        event.clipboardData?.setData("text/plain", commands);
        event.preventDefault();
      };
      document.addEventListener("copy", supply);
      const copied = document.execCommand("copy");
      document.removeEventListener("copy", supply);
      if (copied) getSelection()?.removeAllRanges();
      return copied;
    }
  }

  const [label, done, selected] = korean ? ["복사", "복사됨", "선택됨"] : ["Copy", "Copied", "Selected"];
  for (const code of document.querySelectorAll(".block[data-kind=sh] pre")) {
    const button = Object.assign(document.createElement("button"), { textContent: label });
    code.after(button);
    button.addEventListener("click", async () => {
      button.textContent = (await copy(code)) ? done : selected;
      setTimeout(() => (button.textContent = label), 1500);
    });
  }
}
