import { make } from "../../explain/static/cards.js";
import { Drawing } from "./drawing.js";
import { request } from "./requests.js";

// The guided tour's panel, which stands in the chat's place. `play` shows a recording.
export class Tour {
  /** @param {About["lessons"]} lessons */
  constructor(lessons, play) {
    this.lessons = lessons;
    this.play = play;
    const action = (name, text) => {
      const button = make("button", { type: "button" }, text);
      button.dataset.do = name;
      return button;
    };
    this.buttons = lessons.map(({ title }, index) => action("lesson", `${index + 1}. ${title}`));
    this.teaching = make("p", { className: "teaching" });
    this.said = make("div");
    this.next = action("next_lesson", "Next lesson");
    this.element = make(
      "div",
      { className: "tour" },
      make("nav", { ariaLabel: "Lessons" }, ...this.buttons),
      this.teaching,
      this.said,
      make("div", { className: "choices" }, this.next, action("leave_tour", "Leave the tour")),
    );
  }

  async open(index) {
    const { teaching, slots } = await request("lesson", { name: this.lessons[index].name });
    this.index = index;
    this.drawing = new Drawing();
    this.drawing.update({ slots, state: "recording", turn: 0 });
    this.buttons.forEach((button, each) => (button.ariaPressed = each === index));
    this.teaching.textContent = teaching;
    this.said.replaceChildren(this.drawing.slots.chat.element);
    this.next.hidden = index === this.lessons.length - 1;
    this.play(this.drawing);
  }
}
