// Sends chosen files one at a time.
import { LoginEnded, Refusal, tell } from "./notice.js";

export class Uploads {
  #queue = Promise.resolve();
  #waiting = 0;
  #problems = []; // since the queue was last empty

  constructor(maxBytes) {
    this.maxBytes = maxBytes;
  }

  add(file, upload) {
    if (this.#waiting++ === 0) this.#problems = [];
    this.#queue = this.#queue.then(async () => {
      tell(`Reading ${file.name}…`);
      await this.#send(file, upload).catch((error) => this.#problems.push(error));
      this.#waiting--;
      tell(this.#said(), { offerLogin: this.#problems.some((each) => each instanceof LoginEnded) });
    });
  }

  // A question waits for the files that are being read, and must not go without one of them.
  async allRead() {
    if (!this.#waiting) return;
    while (this.#waiting) await this.#queue;
    if (this.#problems.length) throw new Refusal(`${this.#said()} Your question was not sent.`);
  }

  async #send(file, upload) {
    if (file.size > this.maxBytes) {
      throw new Refusal(`${file.name} is larger than the limit of ${this.maxBytes >> 20} MB.`);
    }
    await upload(file);
  }

  #said() {
    return this.#problems.map((problem) => problem.message).join(" ");
  }
}
