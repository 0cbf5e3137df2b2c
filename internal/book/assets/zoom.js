// Opens a picture over the whole window, large enough to read, to be scrolled and enlarged.
"use strict";

{
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("zoom"));
  const view = /** @type {HTMLElement} */ (document.getElementById("zoom-view"));
  const image = document.createElement("img");
  const step = 1.4;
  const widest = 6000;

  /** The width at which all of the picture is in view. */
  let whole = 0;

  /** Keeps the middle of the view on the same spot. @param {number} factor */
  function zoom(factor) {
    const x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
    const y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
    image.width = Math.min(Math.max(image.width * factor, whole), widest);
    view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  }

  /** @param {HTMLImageElement} picture */
  function open(picture) {
    Object.assign(image, { src: picture.src, alt: picture.alt });
    view.replaceChildren(image);
    dialog.showModal();
    whole = Math.min(view.clientWidth, (view.clientHeight * picture.width) / picture.height);
    const legible = Number(picture.getAttribute("width") ?? picture.naturalWidth);
    image.width = Math.max(legible, whole);
    view.scrollTo(0, 0);
  }

  for (const picture of document.querySelectorAll(".picture img")) {
    picture.closest("a")?.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      open(/** @type {HTMLImageElement} */ (picture));
    });
  }
  document.getElementById("zoom-in")?.addEventListener("click", () => zoom(step));
  document.getElementById("zoom-out")?.addEventListener("click", () => zoom(1 / step));
  dialog.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (ctrlKey || metaKey) return; // the browser's own zoom
    if (key === "+" || key === "=") zoom(step);
    if (key === "-") zoom(1 / step);
  });
}
