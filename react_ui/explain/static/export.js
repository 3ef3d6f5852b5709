import { onDo, pickOrigin, Player, showPrompt, showRaw } from "./cards.js";

// Starts an exported run, on its last step.
const root = document.body;
const foot = root.querySelector(".pane-foot");
foot.hidden = !foot.children.length; // a comparison has no gauge, and is not replayed
if (!foot.hidden) foot.prepend(new Player([root]).element);
root.querySelector("#raw").addEventListener("change", (event) => showRaw(root, event.target.checked));
onDo(root, { origin: (button) => pickOrigin(button, root), prompt: showPrompt });
