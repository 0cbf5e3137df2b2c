// Light or dark: the system's choice, until an element with data-switch-theme is
// pressed. This is a classic script for <head>, so that no page flashes.
"use strict";

{
  const root = document.documentElement;
  const saved = localStorage.getItem("glass-theme");
  if (saved) root.dataset.theme = saved;

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || !target.closest("[data-switch-theme]")) return;
    const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    root.dataset.theme = now === "dark" ? "light" : "dark";
    localStorage.setItem("glass-theme", root.dataset.theme);
  });
}
