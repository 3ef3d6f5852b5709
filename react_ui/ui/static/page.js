// Wires the page up. Gradio supplies `server`, `trigger`, `watch` and `props`.

const SECONDS_BETWEEN_STATUSES = 0.7;
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const keeper = new Keeper();
let stage, about, tour;
let job = null; // the command under way: its entry, the last message seen, and its promise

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

// Draws the whole conversation. If the server has lost it, it is made again from this tab's copy.
async function open(known) {
  const reply = await request("open", { key: keeper.key, kept: known ? [] : keeper.records });
  keeper.replace(reply.key, reply.kept);
  trigger("select", reply.key);
  stage.apply(reply);
  if (!stage.panel) stage.show(stage.drawings.get(stage.shown?.id) ?? stage.turns.at(-1) ?? null);
  if (reply.notice) tell(reply.notice);
}

const isKnown = async () => (await request("knows", { key: keeper.key })).known;

async function currentKey() {
  if (!(await isKnown())) {
    await open(false);
    watchModel();
  }
  return keeper.key;
}

const ofConversation = async (name, values, file) =>
  request(name, { key: await currentKey(), ...values }, file);

async function keep(entry) {
  const record = await request("kept", { key: keeper.key, entry }).catch(() => null);
  if (record && stage.drawings.has(entry)) keeper.keep([...stage.drawings.keys()], record);
}

const tickedTools = () => $$("#tools label:not([hidden]) :checked").map((tick) => tick.value);

// Settles once the server has taken the command up, or refused it.
async function start(name, values) {
  if (job) throw new Refusal("Wait for the run that is under way, or stop it.");
  const mine = (job = { number: -1 });
  try {
    tell("");
    await uploads;
    const command = { do: name, key: await currentKey(), ...values };
    await new Promise((resolve, reject) => {
      Object.assign(mine, { resolve, reject });
      trigger("submit", { ...command, tools: tickedTools(), pause: $("#pause").checked });
    });
  } catch (error) {
    finish();
    throw error;
  }
}

function finish() {
  job?.ended?.();
  job = null;
  stage.busy = false;
  stage.refresh();
}

function hear(message) {
  if (!job?.resolve || message.number <= job.number) return;
  if (message.error) return job.reject(new Refusal(message.error));
  // Each message holds only what changed, so after a lost one the rest would draw it wrong.
  if (message.number !== job.number + 1) return;
  job.number = message.number;
  const { id, state } = message.entries.at(-1);
  stage.busy = state === "running";
  stage.apply(message);
  const drawing = stage.drawings.get(id);
  if (message.number === 0) {
    stage.show(drawing);
    stage.chat.jump(0, true);
    job.resolve();
    keep(id);
  }
  if (state === "running") return;
  finish();
  keep(id);
  $("#announcer").textContent = drawing.slots.chat.pieces.get("answer")?.textContent ?? "Done.";
  if (state === "paused") $("[data-do=go_on]").focus({ preventScroll: true });
}

// A job that outlives its stream has lost a message, or the server.
async function streamEnded() {
  const mine = job;
  await sleep(0.3);
  if (!mine || job !== mine) return;
  finish();
  mine.reject?.(new Refusal(UNREACHABLE));
  await open(await isKnown());
}

async function send() {
  const question = $("#question textarea").value;
  if (!question.trim()) return;
  await start("ask", { question });
  if ($("#question textarea").value === question) type("");
}

async function newChat() {
  if (job) {
    await new Promise((ended) => {
      job.ended = ended;
      request("stop", { key: keeper.key }).catch(ended);
    });
  }
  await request("end", { key: keeper.key });
  tell("");
  keeper.records = [];
  stage.show(null);
  await open(false);
}

let uploads = Promise.resolve();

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
  window.reactUi = { send: onceReady(send), streamEnded: () => void told(streamEnded)() };
  watch("value", () => props.value && hear(JSON.parse(props.value)));
  $("#raw").addEventListener("change", () => showRaw($("#trace"), $("#raw").checked));
  whenChosen($("#files"), async (file) => {
    stage.apply(await ofConversation("attach", {}, file));
    if (stage.panel) leaveTour();
  });
  whenChosen($("#run-file"), async (file) => {
    stage.apply(await ofConversation("open_run", {}, file));
    leaveTour();
    await keep(stage.shown.id);
  });
}

boot();
