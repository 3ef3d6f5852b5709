import { make, Player, showRaw } from "../../explain/static/cards.js";
import { $, $$, arrange, Drawing, fold, Follower, parse } from "./drawing.js";

// Each keeps its place, and the focus, while a run makes it unusable.
const NOT_WHILE_BUSY = ["send", "mission", "retry", "five_times", "no_tools", "other_model", "go_on", "allow", "deny"];

// What is on screen: the chat, the one run or experiment in the trace, and the buttons that apply.
export class Stage {
  /** @type {Map<string, Drawing>} */
  drawings = new Map(); // by entry, in the conversation's order
  /** @type {Drawing | null} */
  shown = null;
  player = null;
  busy = false;
  panel = null; // stands in the chat's place
  hasTour = false;
  primer = $("#primer");
  welcome = $("#welcome");
  attached = make("div", { className: "column" });
  chat = new Follower($("#chat"));
  trace = new Follower($("#trace"));

  get turns() {
    return [...this.drawings.values()].filter((drawing) => !drawing.parent);
  }

  get turn() {
    return this.drawings.get(this.shown?.parent) ?? this.shown;
  }

  // The run that a button in the trace belongs to. In a comparison, the left one is the original.
  ownerOf(button) {
    const { left, right } = this.shown.slots;
    return right.element.children.length && left.element.contains(button) ? this.turn : this.shown;
  }

  setBusy(busy) {
    this.busy = busy;
    this.refresh();
  }

  /** @param {Update} message */
  apply({ outline, entries = [] }) {
    if (outline) {
      const { ids, unsent, sent, fileKinds, suggestions } = outline;
      $("#about-files").replaceChildren(...suggestions.map(parse));
      this.drawings = new Map(ids.map((id) => [id, this.drawings.get(id) ?? new Drawing()]));
      this.attached.replaceChildren(...unsent.map(parse));
      $("#sent-files ul").replaceChildren(...sent.map(parse));
      $("#sent-files").hidden = !sent.length;
      for (const tool of $$("[data-needs]")) tool.hidden = !fileKinds.includes(tool.dataset.needs);
    }
    const states = () => entries.map(({ id }) => this.drawings.get(id)?.state).join();
    const before = states();
    const follow = (follower, change) => (this.panel ? change() : follower.around(change));
    // An experiment stays at its top, where its answers are.
    const watched = !this.shown?.isExperiment && entries.some(({ id }) => id === this.shown?.id);
    follow(this.chat, () => {
      const change = () => {
        for (const entry of entries) this.drawings.get(entry.id)?.update(entry);
        if (outline || states() !== before) this.refresh();
      };
      if (watched) this.trace.around(change);
      else change();
    });
    const activity = (this.shown?.isExperiment && this.shown.activity) || "";
    if ($("#activity").textContent !== activity) $("#activity").textContent = activity;
  }

  /** @param {Drawing | null} drawing */
  show(drawing, panel = null) {
    this.closePlayer();
    this.panel = panel;
    if (drawing !== this.shown) {
      if (this.shown) this.shown.top = $("#trace").scrollTop;
      this.shown = drawing;
      $("#trace").replaceChildren(drawing?.trace ?? this.primer);
      $("#gauge").replaceChildren(drawing?.foot ?? "");
      showRaw($("#trace"), $("#raw").checked);
      $$("#trace .card").forEach(fold);
    }
    this.refresh();
    this.trace.jump(drawing?.top ?? 0, drawing?.state === "running" && !drawing.isExperiment);
  }

  // Says how a run ended, to a screen reader. The focus never goes to Allow by itself.
  /** @param {Drawing} drawing */
  announce(drawing) {
    const { chat, right } = drawing.slots;
    const said = chat.pieces.get("answer") ?? right.pieces.get("verdict");
    $("#announcer").textContent = said?.textContent ?? "Done.";
    if (drawing !== this.shown) return;
    if (drawing.state === "paused") $("[data-do=go_on]").focus({ preventScroll: true });
    if (drawing.state === "asking") {
      const request = [...drawing.trace.querySelectorAll(".request")].at(-1);
      request.closest("details").open = true;
      request.scrollIntoView({ block: "nearest" });
    }
  }

  play() {
    this.closePlayer();
    const { trace, foot, slots } = this.shown;
    this.player = new Player([trace, foot, slots.chat.element]);
    $("#foot").prepend(this.player.element);
    this.player.play();
  }

  closePlayer() {
    this.player?.close();
    this.player = null;
  }

  refresh() {
    const { shown, turn, turns, busy } = this;
    const files = this.attached.children.length ? [this.attached] : [];
    const retry = [...this.drawings.values()].filter(
      (each) => each.kind === "retry" && each.parent === turns.at(-1).id,
    );
    const said = [...turns, ...retry];
    const chat = [...said.map((each) => each.chat), ...files];
    arrange($("#chat"), this.panel ? [this.panel] : chat.length ? chat : [this.welcome]);
    for (const each of said) each.button.hidden = each === turn || each.kind === "retry";

    const related = [...this.drawings.values()].filter((each) => turn?.id && each.parent === turn.id);
    $("#tabs").hidden = !related.length;
    arrange($("#tabs"), related.length ? [turn, ...related].map((each) => this.tab(each)) : []);

    const state = shown?.state;
    const button = (name) => $(`[data-do="${name}"]`);
    $("#foot").hidden = !shown;
    $("#paused").hidden = state !== "paused";
    $("#experiments").hidden = ["running", "paused", "asking", "recording"].includes(state);
    $("#experiments [data-do=tour]").hidden = !(this.hasTour && state === "failed");
    button("replay").hidden = Boolean(shown?.isExperiment);
    button("save").hidden = shown?.kind === "five_times";
    button("retry").hidden = Boolean(this.panel) || !turns.length;
    for (const each of $$(`:is(${NOT_WHILE_BUSY.map((name) => `[data-do=${name}]`)})`)) {
      each.ariaDisabled = String(busy);
    }
    button("stop").ariaDisabled = String(!busy);
  }

  tab(drawing) {
    drawing.tab ??= make("button", { type: "button", onclick: () => this.show(drawing) });
    drawing.tab.dataset.do = "tab";
    drawing.tab.textContent = drawing.label;
    drawing.tab.ariaPressed = drawing === this.shown;
    return drawing.tab;
  }
}
