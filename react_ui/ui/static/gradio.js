// All that the script uses of Gradio.

let component; // what Gradio gives to the script of a gr.HTML

/** @param {(message: Streamed) => void} onMessage */
export function connect(given, onMessage) {
  component = given;
  given.watch("value", () => given.props.value && onMessage(JSON.parse(given.props.value)));
}

// Gives undefined for any kind of failure.
export const callServer = (data, file) =>
  component.server.call(file ? { binary: true, data: { ...data, file } } : data);

// page.py listens for these events.
export const sendCommand = (command) => component.trigger("submit", command);
export const sendTyping = (command) => component.trigger("input", command);
export const sendArrival = (key) => component.trigger("select", key);
export const refreshControls = () => component.trigger("clear");

// The HTTP status of asking whether this browser is logged in, or null if there is no reply.
export async function loginStatus() {
  const { root, api_prefix } = window.gradio_config;
  const reply = await fetch(`${root}${api_prefix}/login_check`).catch(() => null);
  return reply?.status ?? null;
}

// By default Gradio would also log out everyone else who uses the same login.
export const logOut = () => location.replace(`${window.gradio_config.root}/logout?all_session=false`);
