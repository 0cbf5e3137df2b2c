// Links into the book, which glass serves beside this page.
import { h } from "./dom.js";
import { state, t } from "./state.js";

const target = "glass-book"; // one tab for all of them, so that this page stays in sight

export function bookLink() {
  return h("a", { href: `book/${state.language}/index.html`, target }, t("Book", "책"));
}

/** @param {number} number */
export function chapterLink(number) {
  const chapter = state.about.chapters.find(({ folder }) => parseInt(folder, 10) === number);
  if (!chapter) return undefined;
  const href = `book/${state.language}/${chapter.folder}.html`;
  return h("a.chapter", { href, target, title: chapter.title[state.language] }, t(`Chapter ${number}`, `${number}장`));
}

/** @param {string} source such as broker/logs/roll.go:49 */
export function sourceLink(source) {
  // A build without -trimpath has the checkout's folder in front.
  const [, file, line] = /^(?:.*\/)?(broker\/[\w/]+\.go):(\d+)$/.exec(source) ?? [];
  if (!file) return h("span.source", {}, source);
  return h("a.source", { href: `book/${state.language}/source/${file}.html#L${line}`, target }, `${file.replace("broker/", "")}:${line}`);
}
