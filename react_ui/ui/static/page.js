// Wires the page up.
import { make, onDo, openStep, pickOrigin, showDialog, showPrompt, showRaw } from "../../explain/static/cards.js";
import { Conversation } from "./conversation.js";
import { $, $$, fold, parse, root } from "./drawing.js";
import { connect, logOut } from "./gradio.js";
import { Models } from "./models.js";
import { tell, told } from "./notice.js";
import { Preferences, questionBox, setDraft, tickedTools, tickTools } from "./preferences.js";
import { request, sleep } from "./requests.js";
import { Stage } from "./stage.js";
import { TabStorage } from "./storage.js";
import { Tour } from "./tour.js";
import { Uploads } from "./uploads.js";
import { showWhatIf } from "./what_if.js";

const DOUBLE_CLICK_MILLISECONDS = 500;
const storage = new TabStorage();
const preferences = new Preferences(storage);
/** @type {Stage} */ let stage;
/** @type {Conversation} */ let conversation;
/** @type {About} */ let about;
/** @type {Models} */ let models;
/** @type {Tour} */ let tour;
/** @type {Uploads} */ let uploads;

const followModel = () => models.watch();

// A file and several boxes may change together, and the model should start reading only once.
let settling;
function readAheadSoon() {
  clearTimeout(settling);
  settling = setTimeout(() => conversation.readAhead(), 50);
}

async function send() {
  const question = questionBox().value;
  if (!question.trim()) return;
  if (conversation.job?.number === -1) return; // a second press, before the first was taken up
  await conversation.start("ask", { question }, () => uploads.allRead());
  if (questionBox().value === question) setDraft("");
}

// A mission is sent at once, with the tools that it needs, and leaves any draft as it is.
async function mission({ dataset }) {
  if (!conversation.job) tickTools(about.missionTools, true);
  await conversation.start("ask", { question: dataset.question }, () => uploads.allRead());
}

async function showShop() {
  const { title, html } = await conversation.request("shop");
  showDialog(title, parse(html));
}

// Brings up the run that holds the origin of a number or name, then points at it.
function showOrigin(button) {
  const [turn, step] = button.dataset.from.split(":");
  const inTrace = button.closest("#trace") && Number(turn) === stage.shown.turn;
  const holder = step !== "q" && stage.turns[turn];
  if (holder && holder !== stage.shown && !stage.panel && !inTrace) stage.show(holder);
  pickOrigin(button, root());
}

function whatIf(button) {
  const entry = stage.ownerOf(button).id;
  const tools = Object.fromEntries(tickedTools().map((name) => [name, about.tools[name]]));
  showWhatIf(button, tools, async (change) => {
    await conversation.start("what_if", { entry, ...change });
  });
}

/** @param {"allow" | "deny"} name */
const answerRequest = (name) => (button) =>
  conversation.start(name, { entry: stage.ownerOf(button).id, step: Number(button.dataset.step) });

/** @param {"save" | "export"} name */
async function download(name, fileName, type) {
  const { text } = await conversation.request(name, { entry: stage.shown.id });
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function newChat() {
  await conversation.end();
  tell("");
  stage.show(null);
  await conversation.open();
}

async function signOut() {
  await conversation.end().catch(() => {}); // the tab must forget, even if the server is away
  storage.clear();
  logOut();
}

const leaveTour = () => stage.show(stage.turns.at(-1) ?? null);

// These change the page under the pointer, so the second half of a double click is dropped.
const COMMANDS = {
  send,
  mission,
  stop: () => conversation.stop(),
  retry: () => conversation.start("retry", { entry: stage.turns.at(-1).id }),
  go_on: () => conversation.start("go_on", { entry: stage.shown.id, step: stage.shown.lastStep }),
  allow: answerRequest("allow"),
  deny: answerRequest("deny"),
  five_times: () => conversation.start("five_times", { entry: stage.turn.id }),
  no_tools: () => conversation.start("no_tools", { entry: stage.turn.id }),
  other_model: () =>
    models.chooseOther(
      stage.turn.model,
      told((model) => conversation.start("other_model", { entry: stage.turn.id, model })),
    ),
  remove_file: async ({ dataset }) =>
    conversation.apply(await conversation.request("remove_file", { file: dataset.file })),
  overrule: ({ dataset }) => {
    const change = { file: dataset.file, row: dataset.row, left_out: "leftOut" in dataset };
    uploads.add({ name: "the file again", size: 0 }, async () =>
      conversation.apply(await conversation.request("overrule", change)),
    );
  },
  new_chat: newChat,
};

const OTHER_ACTIONS = {
  what_if: whatIf,
  example: (button) => {
    setDraft(button.title);
    questionBox().focus();
  },
  recall: (button) => stage.show(stage.turns.find((turn) => turn.button === button)),
  shop: showShop,
  open_step: openStep,
  origin: showOrigin,
  prompt: showPrompt,
  replay: () => stage.play(),
  save: () => download("save", "run.json", "application/json"),
  export: () => download("export", "run.html", "text/html"),
  choose_run: () => $("#run-file").click(),
  choose_files: () => $("#files").click(),
  dismiss: () => tell(""),
  log_in: () => location.reload(),
  sign_out: signOut,
  tour: () => tour.open(0),
  lesson: (button) => tour.open(tour.buttons.indexOf(button)),
  next_lesson: () => tour.open(tour.index + 1),
  leave_tour: leaveTour,
};

function dropSecondClicks() {
  let first = null;
  const isSecond = (event) =>
    event.detail &&
    first &&
    event.timeStamp - first.timeStamp < DOUBLE_CLICK_MILLISECONDS &&
    Math.hypot(event.x - first.x, event.y - first.y) < 10;
  const check = (event) => {
    if (isSecond(event)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.detail) {
      first = event.target.closest("[data-do]")?.dataset.do in COMMANDS ? event : null;
    }
  };
  root().addEventListener("click", check, true);
  // Or whatever has moved under the pointer would take the focus.
  root().addEventListener("mousedown", (event) => isSecond(event) && event.preventDefault(), true);
}

// When the button that was pressed has gone, the keyboard's focus goes to the pane that it changed.
const keepingFocus = (action) => async (button) => {
  const toChat = button.closest("#asking") && button.dataset.do !== "recall";
  await action(button);
  const { activeElement } = document;
  if (activeElement === document.body || !activeElement.checkVisibility()) {
    $(toChat ? "#chat" : "#trace").focus({ preventScroll: true });
  }
};

function whenChosen(input, ready, upload) {
  input.addEventListener("change", async () => {
    const files = [...input.files];
    input.value = "";
    await ready;
    for (const file of files) uploads.add(file, upload);
  });
}

async function openPage() {
  about = await request("about");
  uploads = new Uploads(about.maxFileBytes);
  await storage.load(about.login);
  preferences.restore(about.defaults);
  tour = new Tour(about.lessons, (drawing) => {
    stage.show(drawing, tour.element);
    stage.chat.jump(0, false);
    stage.play();
  });
  stage.hasTour = about.lessons.length > 0;
  for (const button of $$("[data-do=tour]")) button.hidden = !stage.hasTour;
  $("[data-do=sign_out]").hidden = about.login === null;
  await Promise.race([followModel(), sleep(storage.state.model ? 1 : 0)]); // to restore the pick
  await conversation.open();
  root().dataset.ready = "";
}

export async function start(component) {
  // Gradio mounts each component in its own time.
  const needed = ["#model", "#chat", "#trace", "#files", "#tools", "#examples", "#question textarea"];
  while (!needed.every($)) await sleep(0.02);
  stage = new Stage();
  models = new Models(storage, preferences);
  conversation = new Conversation(stage, storage, followModel);
  connect(component, (message) => conversation.hear(message));
  questionBox().ariaLabel = "Question";
  const ready = told(openPage)();

  const onceReady = (action) => told(async (button) => (await ready, action(button)));
  const actions = Object.entries({ ...COMMANDS, ...OTHER_ACTIONS });
  const wrapped = actions.map(([name, action]) => [name, keepingFocus(onceReady(action))]);
  onDo(root(), Object.fromEntries(wrapped));
  dropSecondClicks();
  // For the listeners in page.py.
  window.reactUi = {
    send: onceReady(send),
    streamEnded: told(() => conversation.streamEnded()),
    controlValues: (names) => preferences.controlValues(names),
    storeControls: (names, values) => preferences.storeControls(names, values),
  };
  whenChosen($("#files"), ready, async (file) => {
    conversation.apply(await conversation.request("attach", {}, file));
    tickTools(about.shopTools, false); // or the model may look there for what is in the file
    if (stage.panel) leaveTour();
    stage.chat.jump(0, true);
    readAheadSoon();
  });
  whenChosen($("#run-file"), ready, async (file) => {
    conversation.apply(await conversation.request("open_run", {}, file));
    leaveTour();
    stage.chat.jump(0, true);
  });
  $("#raw").addEventListener("change", () => showRaw($("#trace"), $("#raw").checked));
  $("#keep-open").addEventListener("change", () => {
    for (const card of $$("#trace .card")) fold(Object.assign(card, { chosen: false }));
  });
  $("#trace").addEventListener("click", ({ target }) => {
    const card = /** @type {Element} */ (target).closest(".card > summary")?.parentElement;
    if (card) card.chosen = true;
  });

  await ready;
  $("#tools").addEventListener("change", readAheadSoon);
  questionBox().addEventListener("input", () => {
    if (questionBox().value.length === 1) conversation.readAhead();
  });
}
