import { make, showDialog } from "../../explain/static/cards.js";

/**
 * The form in which a visitor changes a step.
 * @param {HTMLElement} button
 * @param {About["tools"]} tools
 * @param {(change: { step: number } & Change) => Promise<void>} rerun It may throw a Refusal.
 */
export function showWhatIf(button, tools, rerun) {
  const step = Number(button.dataset.step);
  const was = JSON.parse(button.dataset.was);
  const labelled = (text, control) => make("label", { className: "field" }, text, control);
  const area = (value) =>
    make("textarea", { value, rows: Math.min(Math.max(value.split("\n").length, 2), 8) });

  const result = area(was.observation ?? "");
  const resultForm = make("div", {}, labelled("The tool says", result));

  const options = Object.entries(tools).map(([value, { label }]) => new Option(label, value));
  const tool = make("select", {}, ...options);
  if (was.tool in tools) tool.value = was.tool;
  const inputs = make("div");
  let areas = {};
  tool.onchange = () => {
    const given = tool.value === was.tool ? was.arguments : {};
    const names = tools[tool.value]?.parameters ?? [];
    areas = Object.fromEntries(names.map((name) => [name, area(given[name] ?? "")]));
    inputs.replaceChildren(...names.map((name) => labelled(name, areas[name])));
  };
  tool.onchange();
  const actionForm = make("div", {}, labelled("Tool", tool), inputs);

  const choose = (ofResult) => {
    resultForm.hidden = !ofResult;
    actionForm.hidden = ofResult;
  };
  const choice = (text, ofResult) => {
    const checked = ofResult === Boolean(was.tool);
    const radio = make("input", { type: "radio", name: "change", checked });
    radio.onchange = () => choose(ofResult);
    return make("label", { className: "switch" }, radio, text);
  };
  const choices = [choice("Change the tool's result", true), choice("Change the action", false)];
  choose(Boolean(was.tool));

  const problem = make("p", { className: "problem", role: "alert" });
  const note = "The original is kept, and the two runs are shown side by side.";
  const form = make(
    "form",
    {},
    make("div", { className: "choices", hidden: !was.tool }, ...choices),
    resultForm,
    actionForm,
    problem,
    make("button", { className: "primary" }, "Rerun from here"),
    make("span", { className: "aside" }, note),
  );
  const dialog = showDialog(`What if step ${step + 1} had gone differently?`, form);
  (was.tool ? result : tool).focus();
  result.select();

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = true;
    const typed = Object.entries(areas).map(([name, input]) => [name, input.value]);
    const action = { tool: tool.value, arguments: Object.fromEntries(typed) };
    try {
      await rerun({ step, ...(resultForm.hidden ? action : { observation: result.value }) });
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    form.ariaBusy = false;
  };
}
