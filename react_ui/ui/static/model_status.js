// Shows how the model's loading goes, until it is ready or has failed for good.
import { $ } from "./drawing.js";
import { request, sleep } from "./requests.js";

const SECONDS_BETWEEN_STATUSES = 0.7;

export async function watchModel(useDefaults) {
  for (;;) {
    const status = await request("status").catch(() => null);
    if (!status) return;
    const { state, text, fraction } = status;
    const missing = state === "failed" || state === "absent";
    useDefaults(status.defaults);
    $("#model").className = missing ? "failed" : state;
    const said = { loading: `${text}…`, ready: text }[state] ?? "No model";
    if ($("#model span").textContent !== said) $("#model span").textContent = said;
    Object.assign($("#model progress"), { hidden: fraction == null, value: fraction ?? 0 });
    $("#model-failed").hidden = !missing;
    const why = missing ? text : "";
    if ($("#model-failed span").textContent !== why) $("#model-failed span").textContent = why;
    if (state === "ready" || state === "failed") return;
    await sleep(SECONDS_BETWEEN_STATUSES);
  }
}
