// The model that the visitor has picked, and how its loading goes.
import { make, showDialog } from "../../explain/static/cards.js";
import { $ } from "./drawing.js";
import { request, sleep } from "./requests.js";

const SECONDS_BETWEEN_STATUSES = 0.7;

export class Models {
  /** @type {ModelStatus["models"]} */
  listed = [];
  #watching = null;

  /**
   * @param {import("./storage.js").TabStorage} storage
   * @param {import("./preferences.js").Preferences} preferences
   */
  constructor(storage, preferences) {
    this.storage = storage;
    this.preferences = preferences;
    $("#picker").addEventListener("change", () => {
      storage.set({ model: $("#picker").value });
      this.watch();
    });
  }

  // Follows the picked model until it is ready, or has failed for good.
  async watch() {
    const watching = (this.#watching = Symbol());
    for (;;) {
      const status = await request("status", { model: this.storage.state.model }).catch(() => null);
      if (!status || this.#watching !== watching) return;
      this.preferences.useDefaults(status.defaults);
      this.#list(status);
      showStatus(status);
      if (["ready", "failed", "idle"].includes(status.state)) return;
      await sleep(SECONDS_BETWEEN_STATUSES);
    }
  }

  // Calls `use` with a model other than `name`, after asking which if there is a choice.
  chooseOther(name, use) {
    const others = this.listed.filter((each) => each.name !== name);
    if (others.length === 1) return use(others[0].name);
    const choice = (each) =>
      make("button", { type: "button", onclick: () => (dialog.close(), use(each.name)) }, each.label);
    const choices = make("div", { className: "choices" }, ...others.map(choice));
    const dialog = showDialog("Which model should try it?", choices);
  }

  /** @param {ModelStatus} status */
  #list({ model, models }) {
    if (JSON.stringify(models) !== JSON.stringify(this.listed)) {
      $("#picker").replaceChildren(...models.map(({ name, label }) => new Option(label, name)));
    }
    this.listed = models;
    Object.assign($("#picker"), { value: model, hidden: models.length < 2 });
    $("[data-do=other_model]").hidden = models.length < 2;
  }
}

export const pickedModel = () => ($("#picker").hidden ? null : $("#picker").value);

/** @param {ModelStatus} status */
function showStatus({ state, text, fraction }) {
  const missing = state === "failed" || state === "absent";
  $("#model").className = missing ? "failed" : state;
  const said = missing ? "No model" : state === "loading" ? `${text}…` : text;
  if ($("#model span").textContent !== said) $("#model span").textContent = said;
  Object.assign($("#model progress"), { hidden: fraction == null, value: fraction ?? 0 });
  $("#model-failed").hidden = !missing;
  const why = missing ? text : "";
  if ($("#model-failed span").textContent !== why) $("#model-failed span").textContent = why;
}
