// Wires the page up. Gradio supplies `server`, `trigger`, `watch` and `props`.

const SECONDS_BETWEEN_STATUSES = 0.7;
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
let stage, about, tour;
let uploads; // settles when the files chosen so far have been read

function tell(text) {
  $("#notice").hidden = !text;
  $("#notice p").textContent = text;
}

// Shows what goes wrong to the visitor.
const told = (action) => async (argument) => {
  try {
    await action(argument);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tell(error.message);
  }
};

function type(text) {
  const box = $("#question textarea");
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

async function send() {
  const question = $("#question textarea").value;
  if (!question.trim()) return;
  await start("ask", { question });
  if ($("#question textarea").value === question) type("");
}

// Files go one at a time, and a question waits for them.
function whenChosen(input, upload) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    uploads = uploads.then(async () => {
      const problems = [];
      for (const file of files) {
        tell(`Reading ${file.name}…`);
        const limit = `${file.name} is larger than the limit of ${about.maxFileBytes >> 20} MB.`;
        if (file.size > about.maxFileBytes) problems.push(limit);
        else await upload(file).catch((error) => problems.push(error.message));
      }
      tell(problems.join(" "));
      stage.chat.jump(0, true);
    });
  });
}

async function watchModel() {
  for (;;) {
    const { state, text, fraction } = await request("status").catch(() => ({ state: "away" }));
    if (state === "away") return;
    $("#model").className = state;
    const said = { loading: `${text}…`, ready: text, failed: "No model" }[state];
    if ($("#model span").textContent !== said) $("#model span").textContent = said;
    Object.assign($("#model progress"), { hidden: fraction == null, value: fraction ?? 0 });
    $("#model-failed").hidden = state !== "failed";
    $("#model-failed span").textContent = state === "failed" ? text : "";
    if (state !== "loading") return;
    await sleep(SECONDS_BETWEEN_STATUSES);
  }
}

// Brings up the run that holds the number's origin, then points at it.
function showOrigin(button) {
  const [turn, step] = button.dataset.from.split(":");
  const inTrace = button.closest("#trace") && Number(turn) === stage.shown.turn;
  if (!stage.panel && !inTrace && step !== "q" && stage.shown !== stage.turns[turn]) {
    stage.show(stage.turns[turn]);
  }
  pickOrigin(button, document.getElementById("react-ui"));
}

function whatIf(button) {
  const { shown, turn } = stage;
  const entry = shown.slots.right.element.contains(button) ? shown.id : turn.id;
  const tools = Object.fromEntries(tickedTools().map((name) => [name, about.tools[name]]));
  showWhatIf(button, tools, (change) => start("what_if", { entry, ...change }));
}

const ofShown = (name) => ofConversation(name, { entry: stage.shown.id });
const leaveTour = () => stage.show(stage.turns.at(-1) ?? null);
const ACTIONS = {
  send,
  stop: () => request("stop", { key: keeper.key }),
  retry: () => start("retry", { entry: stage.turns.at(-1).id }),
  new_chat: newChat,
  go_on: () => start("go_on", { entry: stage.turn.id }),
  five_times: () => start("five_times", { entry: stage.turn.id }),
  no_tools: () => start("no_tools", { entry: stage.turn.id }),
  what_if: whatIf,
  example: (button) => {
    type(button.title);
    $("#question textarea").focus();
  },
  recall: (button) => stage.show(stage.turns.find((turn) => turn.button === button)),
  origin: showOrigin,
  prompt: showPrompt,
  replay: () => stage.play(),
  save: async () => download("run.json", "application/json", (await ofShown("kept")).runs[0]),
  export: async () => download("run.html", "text/html", (await ofShown("export")).html),
  choose_run: () => $("#run-file").click(),
  choose_files: () => $("#files").click(),
  detach: async ({ dataset }) =>
    stage.apply(await ofConversation("detach", { index: dataset.index })),
  dismiss: () => tell(""),
  tour: () => tour.open(0),
  lesson: (button) => tour.open(tour.buttons.indexOf(button)),
  next_lesson: () => tour.open(tour.index + 1),
  leave_tour: leaveTour,
};

async function boot() {
  // Gradio mounts each component in its own time.
  const needed = ["#model", "#chat", "#trace", "#files", "#tools", "#question textarea"];
  while (!needed.every($)) await sleep(0.02);
  stage = new Stage();
  $("#question textarea").ariaLabel = "Question";
  const ready = told(async () => {
    [about] = await Promise.all([request("about"), keeper.load()]);
    tour = new Tour(about.lessons, (drawing) => {
      stage.show(drawing, tour.element);
      stage.chat.jump(0, false);
      stage.play();
    });
    stage.hasTour = about.lessons.length > 0;
    for (const button of $$("[data-do=tour]")) button.hidden = !stage.hasTour;
    watchModel();
    await open(await isKnown());
    document.getElementById("react-ui").dataset.ready = "";
  })();
  uploads = ready;

  const onceReady = (action) => told(async (button) => (await ready, action(button)));
  const actions = Object.entries(ACTIONS).map(([name, action]) => [name, onceReady(action)]);
  onDo(document.getElementById("react-ui"), Object.fromEntries(actions));
  window.reactUi = { send: onceReady(send), streamEnded: told(streamEnded) };
  watch("value", () => props.value && hear(JSON.parse(props.value)));
  $("#raw").addEventListener("change", () => showRaw($("#trace"), $("#raw").checked));
  whenChosen($("#files"), async (file) => {
    stage.apply(await ofConversation("attach", {}, file));
    if (stage.panel) leaveTour();
    readAhead();
  });
  $("#tools").addEventListener("change", readAhead);
  $("#question textarea").addEventListener("input", ({ target }) => {
    if (target.value.length === 1) readAhead();
  });
  whenChosen($("#run-file"), async (file) => {
    stage.apply(await ofConversation("open_run", {}, file));
    leaveTour();
    await keep(stage.shown.id);
  });
}

boot();
