// What cards do when used, in the page and in an exported file alike.

const SECONDS_PER_MOMENT = 3;

export function make(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

// Calls actions[name] when a button with data-do="name" is pressed.
export function onDo(root, actions) {
  root.addEventListener("click", (event) => {
    const button = event.target.closest("[data-do]");
    if (button && button.ariaDisabled !== "true") actions[button.dataset.do]?.(button);
  });
}

export function showDialog(title, ...content) {
  const close = make("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const head = make("div", { className: "pane-head" }, make("h2", {}, title), close);
  const dialog = make("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, head);
  dialog.append(make("div", { className: "dialog-body" }, ...content));
  document.getElementById("react-ui").append(dialog);
  dialog.showModal();
  return dialog;
}

export function showPrompt(button) {
  const text = button.parentElement.querySelector("template.prompt").content.textContent;
  const prompt = make("pre", { className: "prompt", tabIndex: 0 }, text);
  const note = "This is all that the model was given, exactly. The newest part is at the end.";
  const title = `What the model saw at step ${Number(button.dataset.step) + 1}`;
  showDialog(title, make("p", { className: "aside" }, note), prompt);
  prompt.scrollTop = prompt.scrollHeight;
}

export function showRaw(root, on) {
  for (const raw of root.querySelectorAll(".raw")) {
    const template = raw.firstElementChild;
    raw.replaceChildren(template, ...(on ? [template.content.cloneNode(true)] : []));
  }
}

// Highlights the place that a number came from, in its own column if runs are side by side.
export function pickOrigin(button, root) {
  for (const picked of root.querySelectorAll(".picked")) picked.classList.remove("picked");
  const selector = `[data-at="${button.dataset.from}"]`;
  const place = button.closest(".column")?.querySelector(selector) ?? root.querySelector(selector);
  if (!place) return;
  const card = place.closest("details");
  if (card) card.open = true;
  place.classList.add("picked");
  button.classList.add("picked");
  place.scrollIntoView({ block: "nearest" });
}

// Replays a finished run by showing its cards up to a moment.
export class Player {
  constructor(roots) {
    this.all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
    const moments = this.all("[data-moment]").map((card) => Number(card.dataset.moment));
    this.moments = [...new Set(moments)].sort((a, b) => a - b);
    this.last = this.moments.length;
    this.button = make("button", { type: "button", className: "primary" }, "Play");
    this.button.onclick = () => (this.timer ? this.pause() : this.play());
    this.scrubber = make("input", { type: "range", min: 0, max: this.last, ariaLabel: "Step" });
    this.scrubber.oninput = () => {
      this.pause();
      this.show(this.scrubber.valueAsNumber);
    };
    this.label = make("span");
    this.element = make("div", { className: "player" }, this.button, this.scrubber, this.label);
    this.show(this.last);
  }

  play() {
    this.show((this.position % this.last) + 1 || 0);
    if (this.position === this.last) return;
    this.button.textContent = "Pause";
    this.timer = setInterval(() => {
      this.show(this.position + 1);
      if (this.position === this.last) this.pause();
    }, SECONDS_PER_MOMENT * 1000);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.button.textContent = "Play";
  }

  // Leaves the run whole.
  close() {
    this.pause();
    this.show(this.last);
    this.element.remove();
  }

  show(position) {
    this.position = this.scrubber.value = position;
    this.label.textContent = `${position} of ${this.last}`;
    const now = this.moments[position - 1] ?? -1;
    const shown = [];
    for (const card of this.all("[data-moment]")) {
      card.hidden = card.dataset.moment > now;
      card.classList.toggle("forgotten", card.dataset.forgottenAt <= now);
      if (!card.hidden) shown.push(card);
    }
    shown.sort((a, b) => a.dataset.moment - b.dataset.moment);
    const tokens = Number(shown.findLast((card) => card.dataset.tokens)?.dataset.tokens ?? 0);
    for (const gauge of this.all(".gauge")) {
      gauge.querySelector("meter").value = tokens;
      gauge.querySelector("b").textContent = tokens.toLocaleString("en");
    }
    for (const answer of this.all(".bubble.answered")) answer.hidden = position < this.last;
    if (this.element.isConnected) shown.at(-1)?.scrollIntoView({ block: "nearest" });
  }
}
