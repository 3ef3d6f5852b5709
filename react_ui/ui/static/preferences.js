// Leaves the controls, the checkboxes and the draft as the visitor left them.
import { $, $$ } from "./drawing.js";
import { refreshControls } from "./gradio.js";

export const questionBox = () => $("#question textarea");

export function setDraft(text) {
  questionBox().value = text;
  questionBox().dispatchEvent(new Event("input", { bubbles: true }));
}

export const tickedTools = () => $$("#tools label:not([hidden]) :checked").map((box) => box.value);

// Ticks or unticks as a visitor would, so that the choice is shown and remembered.
export function tickTools(names, ticked) {
  for (const box of $$("#tools input")) {
    if (names.includes(box.value) && box.checked !== ticked) box.click();
  }
}

export class Preferences {
  #storage;
  #defaults = null;
  #restored = false;

  constructor(storage) {
    this.#storage = storage;
  }

  restore(defaults) {
    const storage = this.#storage;
    for (const box of $$("#tools input, #pause, #keep-open, #raw, #present")) {
      const name = box.id || `tool ${box.value}`;
      box.checked = storage.state.checkboxes[name] ?? box.checked;
      box.addEventListener("change", () =>
        storage.set({ checkboxes: { ...storage.state.checkboxes, [name]: box.checked } }),
      );
    }
    setDraft(questionBox().value || storage.state.draft);
    questionBox().addEventListener("input", () => storage.set({ draft: questionBox().value }));
    this.useDefaults(defaults);
  }

  // They can change once the model has loaded. A control that the visitor has moved stays.
  useDefaults(defaults) {
    if (JSON.stringify(defaults) === JSON.stringify(this.#defaults)) return;
    this.#defaults = defaults;
    if (this.#restored || Object.keys(this.#storage.state.controls).length) refreshControls();
    this.#restored = true;
  }

  controlValues(names) {
    const values = { ...this.#defaults, ...this.#storage.state.controls };
    return names.map((name) => values[name]);
  }

  storeControls(names, values) {
    if (!this.#restored) return;
    const all = names.map((name, index) => [name, values[index]]);
    const moved = all.filter(([name, value]) => (value ?? "") !== (this.#defaults[name] ?? ""));
    this.#storage.set({ controls: Object.fromEntries(moved) });
  }
}
