// What cards do when used, in the page and in an exported file alike.

const SECONDS_PER_MOMENT = 4;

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

// A card that the visitor has opened or closed stays as they left it.
export function openCard(card) {
  card.open = card.chosen = true;
}

export function openStep(button) {
  const { moment } = button.parentElement.dataset;
  const card = button.closest(".column").querySelector(`.card[data-moment="${moment}"]`);
  openCard(card);
  card.querySelector("summary").focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

// Highlights the place that a number or name came from, in its own column if there are two.
export function pickOrigin(button, root) {
  for (const picked of root.querySelectorAll(".picked")) picked.classList.remove("picked");
  CSS.highlights?.delete("picked");
  const selector = `[data-at="${button.dataset.from}"]`;
  const place = button.closest(".column")?.querySelector(selector) ?? root.querySelector(selector);
  if (!place) return;
  const card = place.closest("details");
  if (card) openCard(card);
  const words = "name" in button.dataset && CSS.highlights && rangeOf(button.textContent, place);
  if (words) CSS.highlights.set("picked", new Highlight(words));
  else place.classList.add("picked");
  button.classList.add("picked");
  place.scrollIntoView({ block: "nearest" });
}

// The words may run across several nodes, since each number in them has its own.
function rangeOf(words, element) {
  const start = element.textContent.toLowerCase().indexOf(words.toLowerCase());
  if (start < 0) return null;
  const [range, end] = [new Range(), start + words.length];
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const next = () => /** @type {Text} */ (texts.nextNode());
  for (let passed = 0, node; (node = next()); passed += node.length) {
    if (passed <= start && start < passed + node.length) range.setStart(node, start - passed);
    if (passed < end && end <= passed + node.length) range.setEnd(node, end - passed);
  }
  return range;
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
      this.step(this.scrubber.valueAsNumber);
    };
    this.label = make("span");
    this.element = make("div", { className: "player" }, this.button, this.scrubber, this.label);
    this.show(this.last);
  }

  // Shows a moment with only its own card open.
  step(position) {
    this.show(position);
    for (const card of this.all(".card")) {
      card.open = Number(card.dataset.moment) === this.moments[position - 1];
      if (card.open) card.scrollIntoView({ block: "nearest" });
    }
  }

  play() {
    this.step((this.position % this.last) + 1 || 0);
    if (this.position === this.last) return;
    this.button.textContent = "Pause";
    this.timer = setInterval(() => {
      this.step(this.position + 1);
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
      card.classList.toggle("now", position < this.last && Number(card.dataset.moment) === now);
      if (!card.hidden) shown.push(card);
    }
    shown.sort((a, b) => a.dataset.moment - b.dataset.moment);
    const tokens = Number(shown.findLast((card) => card.dataset.tokens)?.dataset.tokens ?? 0);
    for (const gauge of this.all(".gauge")) {
      gauge.querySelector("meter").value = tokens;
      gauge.querySelector("b").textContent = tokens.toLocaleString("en");
    }
    for (const answer of this.all(".bubble.answered")) answer.hidden = position < this.last;
  }
}
