// Builds elements, and brings the page up to date without disturbing the focus,
// a selection or what is being typed. A string only ever becomes a text node.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

const handlers = /** @type {const} */ (["onclick", "onsubmit", "onchange", "oninput"]);
const drawings = ["svg", "path"];

/**
 * @param {string} tag a tag's name, then any classes: "span.badge.good"
 * @param {Attributes} attributes data-key tells siblings apart from one drawing to the next
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = /** @type {HTMLElement} */ (document.createElementNS(`http://www.w3.org/${drawings.includes(name) ? "2000/svg" : "1999/xhtml"}`, name));
  if (classes.length > 0) element.setAttribute("class", classes.join(" ").trim());
  for (const [attribute, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [attribute]: value });
    else if (attribute === "style") element.style.cssText = String(value); // the policy forbids the attribute
    else if (value !== undefined && (value !== false || attribute.startsWith("aria-"))) element.setAttribute(attribute, String(value));
  }
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  }
  return element;
}

/**
 * Changes an element until it is like a newly built one.
 * @param {HTMLElement} shown
 * @param {HTMLElement} wanted
 */
export function update(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) === value) continue;
    if (name === "style") shown.style.cssText = value;
    else shown.setAttribute(name, value);
  }
  for (const handler of handlers) Object.assign(shown, { [handler]: wanted[handler] });

  const before = Map.groupBy(shown.childNodes, identity);
  const children = [...wanted.childNodes].map((child) => {
    const old = before.get(identity(child))?.shift();
    if (isElement(old) && isElement(child)) update(old, child);
    else if (old && old.nodeValue !== child.nodeValue) old.nodeValue = child.nodeValue;
    return old ?? child;
  });
  for (const unwanted of [...before.values()].flat()) unwanted.remove();
  children.forEach((child, i) => {
    if (shown.childNodes[i] !== child) shown.insertBefore(child, shown.childNodes[i] ?? null);
  });
}

/**
 * An element of a drawing has all that this file uses of an HTML one.
 * @param {Node | undefined} node
 * @returns {node is HTMLElement}
 */
function isElement(node) {
  return node instanceof Element;
}

/** @param {Node} node */
function identity(node) {
  return isElement(node) ? `${node.tagName} ${node.dataset.key ?? node.classList[0]}` : "";
}

/**
 * @param {"good" | "warn" | "bad" | "accent" | ""} tone
 * @param {string} text
 */
export function badge(tone, text) {
  return h(`span.badge.${tone}`, {}, text);
}

/**
 * A button that cannot be used keeps its place, and with it the keyboard's focus.
 * @param {string} label
 * @param {(() => void) | false} press
 * @param {Attributes} [attributes]
 */
export function button(label, press, attributes = {}) {
  return h("button", { type: "button", "aria-disabled": !press, onclick: press || undefined, ...attributes }, label);
}

/**
 * @param {string[]} headings one that starts with # is over numbers
 * @param {HTMLElement[]} rows
 */
export function table(headings, rows) {
  const cells = headings.map((text) => h(text.startsWith("#") ? "th.number" : "th", { scope: "col" }, text.replace(/^#/, "")));
  return h("table", {}, h("thead", {}, h("tr", {}, cells)), h("tbody", {}, rows));
}
