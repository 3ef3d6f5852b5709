// Requests that need no model. handler.py answers them.
import { callServer, loginStatus } from "./gradio.js";
import { LoginEnded, Refusal } from "./notice.js";

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/**
 * @template {keyof Requests} Name
 * @param {Name} name
 * @param {Requests[Name][0]} [values]
 * @param {File} [file]
 * @returns {Promise<Requests[Name][1]>}
 */
export async function request(name, values, file) {
  const reply = await callServer({ do: name, ...values }, file);
  if (!reply) throw await whyNoReply(file);
  if (reply.error) throw new Refusal(reply.error);
  return reply;
}

async function whyNoReply(file) {
  const status = await loginStatus();
  if (status === 401) return new LoginEnded();
  if (status !== 200) {
    return new Refusal("The app is not answering. Check that it is running, then try again.");
  }
  const what = file ? `${file.name} could not be uploaded.` : "That did not get through.";
  return new Refusal(`${what} Try again in a minute.`);
}
