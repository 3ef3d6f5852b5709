import { onDo, openStep, pickOrigin, Player, showPrompt, showRaw } from "./cards.js";

const root = document.body;
const lessons = [...root.querySelectorAll("[data-do=lesson]")];
let player = null;

// Readies the run that is in the page, on its last step.
function startRun() {
  /** @type {HTMLElement} */
  const foot = root.querySelector(".pane-foot");
  foot.hidden = !foot.children.length; // a comparison has no gauge, and is not replayed
  if (!foot.hidden) foot.prepend((player = new Player([root])).element);
  /** @type {HTMLInputElement} */
  const raw = root.querySelector("#raw");
  raw.onchange = () => showRaw(root, raw.checked);
}

// In the tour, each lesson waits in a template after its button.
function showLesson(button) {
  player?.pause();
  for (const each of lessons) each.ariaPressed = String(each === button);
  root.querySelector("#lesson").replaceChildren(button.nextElementSibling.content.cloneNode(true));
  startRun();
}

if (lessons.length) showLesson(lessons[0]);
else startRun();
onDo(root, {
  lesson: showLesson,
  open_step: openStep,
  origin: (button) => pickOrigin(button, root),
  prompt: showPrompt,
});
