/** Finding and making elements. Strings only ever become text nodes. */

import { icon } from "./icons.js";

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new TypeError(`#${id} is no ${type.name}`);
  return found;
}

/** @param {string} id */
export const element = (id) => typed(id, HTMLElement);

/** @param {string} id */
export const input = (id) => typed(id, HTMLInputElement);

/** @param {string} id */
export const dialog = (id) => typed(id, HTMLDialogElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {() => void} onClick
 * @param {...(Node | string)} children
 */
export function button(className, onClick, ...children) {
  const made = make("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

/**
 * @param {string} label
 * @param {() => void} onClick
 */
export function closeButton(label, onClick) {
  const made = button("", onClick, icon("close"));
  made.ariaLabel = label;
  made.title = label;
  return made;
}

/**
 * Leaves equal text alone, so that a screen reader does not repeat it and a selection in it stays.
 *
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  const target = element(id);
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Shows a value in a field, unless the user is typing there.
 *
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} value
 */
export function setValue(field, value) {
  if (field !== document.activeElement && field.value !== value) field.value = value;
}

/**
 * @param {string} id Of a form.
 * @param {() => void} handle
 */
export function onSubmit(id, handle) {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

/**
 * @param {[string, Node | string][]} pairs
 * @returns {HTMLElement[]} The children of a `dl`.
 */
export function definitions(pairs) {
  return pairs.flatMap(([term, value]) => [make("dt", "", term), make("dd", "", value)]);
}

/**
 * Whether keys and the clipboard belong to a field or a dialog, and not to the pattern.
 *
 * @param {Event} event
 */
export function isTyping({ target }) {
  const inField = target instanceof Element && target.matches("input, textarea, select");
  return inField || document.querySelector("dialog[open]") !== null;
}
