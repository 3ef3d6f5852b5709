// What is on screen: the chat, the one run or experiment in the trace, and the buttons that apply.
class Stage {
  drawings = new Map(); // by entry, in the conversation's order
  shown = null;
  player = null;
  busy = false;
  panel = null; // stands in the chat's place
  hasTour = false;
  primer = $("#primer");
  attached = make("div", { className: "column" });
  chat = new Follower($("#chat"));
  trace = new Follower($("#trace"));

  get turns() {
    return [...this.drawings.values()].filter((drawing) => !drawing.parent);
  }

  get turn() {
    return this.drawings.get(this.shown?.parent) ?? this.shown;
  }

  apply({ ids, entries, files, kinds }) {
    if (ids) {
      this.drawings = new Map(ids.map((id) => [id, this.drawings.get(id) ?? new Drawing()]));
      this.attached.replaceChildren(...files.map(parse));
      for (const tick of $$("[data-needs]")) tick.hidden = !kinds.includes(tick.dataset.needs);
    }
    const states = () => entries.map(({ id }) => this.drawings.get(id)?.state).join();
    const before = states();
    const follow = (follower, change) => (this.panel ? change() : follower.around(change));
    // An experiment stays at its top, where its answers are.
    const watched = !this.shown?.parent && entries.some(({ id }) => id === this.shown?.id);
    follow(this.chat, () => {
      const change = () => {
        for (const entry of entries) this.drawings.get(entry.id)?.update(entry);
        if (ids || states() !== before) this.refresh();
      };
      if (watched) this.trace.around(change);
      else change();
    });
    const activity = (this.shown?.parent && this.shown.activity) || "";
    if ($("#activity").textContent !== activity) $("#activity").textContent = activity;
  }

  show(drawing, panel = null) {
    this.closePlayer();
    this.panel = panel;
    if (drawing !== this.shown) {
      if (this.shown) this.shown.top = $("#trace").scrollTop;
      this.shown = drawing;
      $("#trace").replaceChildren(drawing?.trace ?? this.primer);
      $("#gauge").replaceChildren(drawing?.foot ?? "");
      showRaw($("#trace"), $("#raw").checked);
    }
    this.refresh();
    this.trace.jump(drawing?.top ?? 0, drawing?.state === "running" && !drawing.parent);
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
    arrange($("#chat"), this.panel ? [this.panel] : [...turns.map((each) => each.chat), ...files]);
    for (const each of turns) each.button.hidden = each === turn;

    const related = [...this.drawings.values()].filter((each) => turn?.id && each.parent === turn.id);
    $("#tabs").hidden = !related.length;
    arrange($("#tabs"), related.length ? [turn, ...related].map((each) => this.tab(each)) : []);

    const state = shown?.state;
    const button = (name) => $(`[data-do="${name}"]`);
    $("#foot").hidden = !shown;
    $("#paused").hidden = state !== "paused" || busy;
    $("#experiments").hidden = ["running", "paused", "recording"].includes(state);
    $("#experiments [data-do=tour]").hidden = !(this.hasTour && state === "failed");
    button("five_times").disabled = button("no_tools").disabled = busy;
    button("replay").hidden = Boolean(shown?.parent);
    button("save").hidden = button("export").hidden = shown?.kind === "five_times";
    button("retry").hidden = busy || !turns.length;
    const focused = [button("send"), button("stop")].includes(document.activeElement);
    button("send").hidden = busy;
    button("stop").hidden = !busy;
    if (focused) $("#question textarea").focus({ preventScroll: true });
  }

  tab(drawing) {
    drawing.tab ??= make("button", { type: "button", onclick: () => this.show(drawing) });
    drawing.tab.dataset.do = "tab";
    drawing.tab.textContent = drawing.label;
    drawing.tab.ariaPressed = drawing === this.shown;
    return drawing.tab;
  }
}
