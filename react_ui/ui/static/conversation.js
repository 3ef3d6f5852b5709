// Keeps the stage in step with the server: opens the conversation, and follows each command.

const SECONDS_OF_SILENCE = 4;
const keeper = new Keeper();
let job = null; // the command under way: its stream, the last message heard, and who waits on it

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

const surroundings = () => ({
  tools: tickedTools(),
  time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
});

// The model can read a new file or set of tools while the question is still being typed.
function readAhead() {
  if (!job) trigger("input", { do: "ask", key: keeper.key, ...surroundings() });
}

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
      trigger("submit", { ...command, ...surroundings(), pause: $("#pause").checked });
      expectNews();
    });
  } catch (error) {
    finish();
    throw error;
  }
}

function finish() {
  clearTimeout(job?.watchdog);
  job?.ended?.();
  job = null;
  stage.busy = false;
  stage.refresh();
}

function hear(message) {
  // Each message holds only what changed, so none is of use but the next of its own stream.
  if (!job?.resolve || message.number !== job.number + 1) return;
  if (message.stream !== (job.stream ??= message.stream)) return;
  if (message.error) return job.reject(new Refusal(message.error));
  job.number = message.number;
  expectNews();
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

// Gradio tells no script when its connection breaks, so a silence is looked into.
function expectNews() {
  const [mine, number] = [job, job.number];
  clearTimeout(mine.watchdog);
  mine.watchdog = setTimeout(async () => {
    const reply = await request("knows", { key: keeper.key }).catch(() => ({}));
    if (job !== mine || mine.number !== number) return;
    if (reply.working || (reply.known && number < 0)) expectNews();
    else told(giveUp)();
  }, SECONDS_OF_SILENCE * 1000);
}

async function streamEnded() {
  const mine = job;
  await sleep(0.3); // for its last message to be drawn
  if (mine?.resolve && job === mine) await giveUp();
}

async function giveUp() {
  const { reject } = job;
  finish();
  reject(new Refusal("The question did not get through. Check the settings, then try again."));
  await open(await isKnown());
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
