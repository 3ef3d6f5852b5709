// Keeps the stage and the tab's copy in step with the server, and follows each command.
import { $ } from "./drawing.js";
import { sendArrival, sendCommand, sendTyping } from "./gradio.js";
import { pickedModel } from "./models.js";
import { Refusal, tell, told, withdraw } from "./notice.js";
import { tickedTools } from "./preferences.js";
import { request, sleep } from "./requests.js";

const SECONDS_OF_SILENCE = 4;
const BUSY = "Wait for the run that is under way, or stop it.";

const surroundings = () => ({
  model: pickedModel(),
  tools: tickedTools(),
  time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  pause: $("#pause").checked,
});

/**
 * @typedef {object} Job The command under way, and who waits on it.
 * @property {number} number Of the last message heard, or -1 before the first.
 * @property {string} [stream]
 * @property {boolean} [cancelled]
 * @property {number} [watchdog]
 * @property {() => void} [resolve]
 * @property {(error: Error) => void} [reject]
 * @property {(value?: unknown) => void} [ended]
 */

export class Conversation {
  /** @type {Job | null} */
  job = null;

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {import("./storage.js").TabStorage} storage
   * @param {() => void} followModel Called when the model's status may have changed.
   */
  constructor(stage, storage, followModel) {
    this.stage = stage;
    this.storage = storage;
    this.followModel = followModel;
  }

  get key() {
    return this.storage.state.key;
  }

  // Draws the whole conversation. If the server has lost it, it is made again from this tab's
  // copy. Gives the words that name any file which did not come back.
  async open() {
    const { stage, storage } = this;
    const { known } = await this.#askServer();
    const { records, fileNames } = storage.state;
    const sent = known ? [] : Object.values(records).filter(Boolean);
    const reply = await request("open", { key: this.key, records: sent });
    storage.set({ key: reply.key });
    sendArrival(reply.key);
    this.apply(reply);
    if (!stage.panel) stage.show(stage.drawings.get(stage.shown?.id) ?? stage.turns.at(-1) ?? null);
    const lost = known ? "" : fileNames.join(", ");
    const missing = lost && `This chat's files are no longer loaded. Please attach again: ${lost}.`;
    if (missing || reply.notice) tell([missing, reply.notice].join(" ").trim());
    return missing;
  }

  /** @param {Update} message */
  apply(message) {
    if (message.key !== this.key) return; // it is from before New chat
    this.storage.follow(message);
    this.stage.apply(message);
  }

  /**
   * @template {keyof Requests} Name
   * @param {Name} name
   * @param {Omit<Requests[Name][0], "key">} [values]
   * @param {File} [file]
   */
  async request(name, values, file) {
    await this.#reopenIfLost();
    return request(name, /** @type {Requests[Name][0]} */ ({ key: this.key, ...values }), file);
  }

  // The model can read a new file or set of tools while the question is still being typed.
  readAhead() {
    if (!this.job) sendTyping({ do: "typing", key: this.key, ...surroundings() });
  }

  /**
   * Settles once the server has taken the command up, or refused it. It is sent after `ready`.
   * @template {keyof Commands} Name
   * @param {Name} name
   * @param {Commands[Name]} values
   */
  async start(name, values, ready = async () => {}) {
    if (this.job) throw new Refusal(BUSY);
    this.job = { number: -1 };
    const { job } = this;
    try {
      tell("");
      this.stage.setBusy(true);
      await ready();
      const missing = await this.#reopenIfLost();
      if (missing) throw new Refusal(`${missing} Nothing was sent.`);
      if (job.cancelled) throw new Refusal("Stopped. Nothing was sent.");
      await new Promise((resolve, reject) => {
        Object.assign(job, { resolve, reject });
        sendCommand({ do: name, key: this.key, ...surroundings(), ...values });
        this.#expectNews();
      });
    } catch (error) {
      if (this.job === job) this.#finish();
      throw error;
    }
  }

  // A command that the server has not yet taken up is stopped as soon as it is.
  async stop() {
    if (!this.job) return;
    this.job.cancelled = true;
    if (this.job.number >= 0) await request("stop", { key: this.key });
  }

  /** @param {Streamed} message */
  hear(message) {
    const { job, stage } = this;
    // Each message holds only what changed, so none is of use but the next of its own stream.
    if (!job?.resolve || message.number !== job.number + 1) return;
    if (message.stream !== (job.stream ??= message.stream)) return;
    if (message.error) return job.reject(new Refusal(message.error));
    job.number = message.number;
    this.#expectNews();
    this.apply(message);
    const drawing = stage.drawings.get(message.working);
    if (message.number === 0) {
      stage.show(drawing);
      stage.chat.jump(0, true);
      job.resolve();
      if (pickedModel()) this.followModel(); // it may have begun to load
      if (job.cancelled) told(() => this.stop())();
    }
    if (message.state === "running") return;
    this.#finish();
    stage.announce(drawing);
    if (pickedModel()) this.followModel();
  }

  async streamEnded() {
    const job = this.job;
    await sleep(0.3); // for its last message to be drawn
    if (job?.resolve && this.job === job) await this.#giveUp();
  }

  // Stops any run, and has the server delete the conversation and its files.
  async end() {
    const job = this.job;
    if (job) await new Promise((ended) => ((job.ended = ended), this.stop().catch(ended)));
    await request("end", { key: this.key });
    this.storage.set({ key: "", records: {}, fileNames: [] });
  }

  async #askServer() {
    const reply = await request("knows", { key: this.key });
    if (reply.login === this.storage.state.login) return reply;
    location.reload(); // someone else has logged in, in another tab
    throw new Refusal("The login has changed.");
  }

  async #reopenIfLost() {
    if ((await this.#askServer()).known) return "";
    this.followModel();
    return this.open();
  }

  #finish() {
    clearTimeout(this.job?.watchdog);
    this.job?.ended?.();
    this.job = null;
    withdraw(BUSY);
    this.stage.setBusy(false);
  }

  // Gradio tells no script when its connection breaks, so a silence is looked into.
  #expectNews() {
    const { job } = this;
    const { number } = job;
    clearTimeout(job.watchdog);
    job.watchdog = setTimeout(async () => {
      const reply = await request("knows", { key: this.key }).catch(() => null);
      if (this.job !== job || job.number !== number) return;
      if (reply?.working || (reply?.known && number < 0)) this.#expectNews();
      else told(() => this.#giveUp())();
    }, SECONDS_OF_SILENCE * 1000);
  }

  async #giveUp() {
    const { reject } = this.job;
    this.#finish();
    reject(new Refusal("The question did not get through. Check the settings, then try again."));
    await this.open();
  }
}
