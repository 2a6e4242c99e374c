"use strict";
// The scripts are joined into one, and share a scope. Text from a listing enters
// the page only as text nodes, never as markup.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {string} id @param {string[]} items */
function fillList(id, items) {
  byId(id).replaceChildren(...items.map((item) => element("li", "", item)));
}

/** @param {string} id */
function isPressed(id) {
  return byId(id).ariaPressed === "true";
}

/** @param {string} id @param {boolean} pressed */
function setPressed(id, pressed) {
  byId(id).ariaPressed = String(pressed);
}

/** Makes a button turn on and off. @param {string} id @param {() => void} changed */
function onToggle(id, changed) {
  byId(id).onclick = () => {
    setPressed(id, !isPressed(id));
    changed();
  };
}

/** @param {number} n @param {string} noun */
function plural(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** Returns a piece of the JSON that came with the page, or null. @param {string} name */
function embedded(name) {
  return JSON.parse(document.getElementById(`data-${name}`)?.textContent ?? "null");
}

/** Reads JSON that came with the page as gzip in base64, or null. @param {string} name */
async function unpack(name) {
  const packed = embedded(name);
  if (typeof packed !== "string") return packed;
  const zipped = new Blob([Uint8Array.from(atob(packed), (c) => c.charCodeAt(0))]);
  return new Response(zipped.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Shows what went wrong, or for null that nothing did. @param {unknown} error */
function showError(error) {
  byId("error").hidden = error === null;
  byId("error").textContent = error instanceof Error ? error.message : "";
}
