// Starts an exported run, on its last step.
const root = document.body;
const player = new Player([root]);
root.querySelector(".pane-foot").prepend(player.element);
root.querySelector("#raw").addEventListener("change", (event) => showRaw(root, event.target.checked));
onDo(root, { origin: (button) => pickOrigin(button, root), prompt: showPrompt });
