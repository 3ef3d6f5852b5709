// Puts the server's HTML on screen without disturbing what the visitor opened or scrolled.
import { make, showRaw } from "../../explain/static/cards.js";

export const root = () => document.getElementById("react-ui");
/** @type {<S extends string>(selector: S) => Found<S>} */
export const $ = (selector) => document.querySelector(`#react-ui ${selector}`);
/** @type {<S extends string>(selector: S) => Found<S>[]} */
export const $$ = (selector) => Array.from(document.querySelectorAll(`#react-ui ${selector}`));

// The server says which cards are folded, unless the visitor has said otherwise.
export function fold(card) {
  if (!card.chosen) card.open = $("#keep-open").checked || !("folded" in card.dataset);
}

export function parse(html) {
  const template = make("template", { innerHTML: html });
  showRaw(template.content, $("#raw").checked);
  template.content.querySelectorAll(".card").forEach(fold);
  return template.content.firstChild;
}

// Makes `old` like `fresh`, in place where it can, and gives whichever is now in the page.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.nodeName === "TEMPLATE") {
    old.replaceWith(fresh);
    return fresh;
  }
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  const wasFolded = "folded" in old.dataset;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || old.getAttribute(name) === value) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  if (wasFolded !== "folded" in old.dataset) fold(old);
  const [had, wanted] = [[...old.childNodes], [...fresh.childNodes]];
  wanted.forEach((child, index) => (had[index] ? morph(had[index], child) : old.append(child)));
  for (const extra of had.slice(wanted.length)) extra.remove();
  return old;
}

// Moves no node that is already in place, as that would lose its focus and its scroll.
export function arrange(parent, nodes) {
  for (const child of [...parent.children]) if (!nodes.includes(child)) child.remove();
  nodes.forEach((node, index) => {
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
}

// The nodes of one run or experiment. They last while another is shown, and so does their state.
export class Drawing {
  /** @type {string} */ id;
  /** @type {EntryKind} */ kind;
  /** @type {string | null} */ parent;
  /** @type {string} */ label;
  /** @type {number} */ turn;
  /** @type {string} */ model;
  /** @type {number} */ lastStep;
  /** @type {EntryState | "recording"} */ state;
  /** @type {string | null} */ activity;
  /** @type {HTMLButtonElement} */ tab;
  top = 0; // how far its trace was scrolled

  constructor() {
    const slot = (className) => ({ element: make("div", { className }), pieces: new Map() });
    const [chat, head, left, right, foot] = ["said", "head", "column", "column", "foot"].map(slot);
    this.slots = { chat, head, left, right, foot };
    const columns = make("div", { className: "columns" }, left.element, right.element);
    this.trace = make("div", { className: "view" }, head.element, columns);
    this.foot = foot.element;
    this.button = make("button", { type: "button", className: "recall" }, "Show its steps");
    this.button.dataset.do = "recall";
    this.chat = make("div", { className: "turn" }, chat.element, this.button);
  }

  get isExperiment() {
    return Boolean(this.parent) && this.kind !== "retry";
  }

  /** @param {Partial<Omit<EntryUpdate, "state">> & { state: Drawing["state"] }} entry */
  update({ slots, record, ...facts }) {
    Object.assign(this, facts);
    for (const [name, { html, order }] of Object.entries(slots)) {
      const { element, pieces } = this.slots[name];
      for (const [key, text] of Object.entries(html)) {
        pieces.set(key, pieces.has(key) ? morph(pieces.get(key), parse(text)) : parse(text));
      }
      if (order) arrange(element, order.map((key) => pieces.get(key)));
    }
  }
}

// Keeps the end of a growing list in view, unless the visitor has scrolled away from it.
export class Follower {
  constructor(element) {
    this.element = element;
    this.jump(0, true);
    element.addEventListener("load", () => this.around(() => {}), true); // pictures
  }

  jump(top, following) {
    this.following = following;
    this.element.scrollTop = following ? this.element.scrollHeight : top;
    this.top = this.element.scrollTop;
  }

  around(change) {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    if (scrollHeight - scrollTop - clientHeight < 8) this.following = true;
    else if (scrollTop < this.top) this.following = false;
    change();
    if (this.following) this.jump(0, true);
  }
}
