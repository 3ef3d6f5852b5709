// The line under the chat that tells the visitor what went wrong.
import { $ } from "./drawing.js";

// Its message is fit to show.
export class Refusal extends Error {}

export class LoginEnded extends Refusal {
  message = "Your login has ended. Log in again, and this conversation will still be here.";
}

export function tell(text, { offerLogin = false } = {}) {
  $("#notice").hidden = !text;
  $("#notice p").textContent = text;
  $("#notice [data-do=log_in]").hidden = !offerLogin;
}

// Takes a notice down, unless another has replaced it.
export function withdraw(text) {
  if ($("#notice p").textContent === text) tell("");
}

// Wraps an action so that the visitor is told if it is refused.
export const told = (action) => async (argument) => {
  try {
    await action(argument);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tell(error.message, { offerLogin: error instanceof LoginEnded });
  }
};
