// What the page's script and the server say to each other. Only `./run lint` reads this file.
// tests/page/test_messages.py holds the server to the same names.

type Html = string;
type Settings = Record<string, unknown>;

// From the server: updates.py

type EntryKind = "asked" | "opened" | "retry" | "what_if" | "five_times" | "no_tools" | "other_model";
type Outcome = "answered" | "cut_off" | "step_limit" | "stuck" | "stopped" | "failed";
type EntryState = Outcome | "running" | "asking" | "paused";
type SlotName = "chat" | "head" | "left" | "right" | "foot";

interface SlotChange {
  html: Record<string, Html>; // the pieces that changed, by key
  order: string[] | null; // null if it is as before
}

interface EntryUpdate {
  id: string;
  kind: EntryKind;
  parent: string | null;
  label: string;
  turn: number;
  model: string;
  lastStep: number;
  state: EntryState;
  activity: string | null;
  slots: Partial<Record<SlotName, SlotChange>>;
  record: string | null; // for the tab's copy; null if that is as before
}

interface Outline {
  ids: string[];
  fileNames: string[];
  fileKinds: string[];
  suggestions: Html[];
  unsent: Html[];
  sent: Html[];
}

interface Update {
  key: string;
  entries?: EntryUpdate[];
  outline?: Outline;
}

// One of the messages that follow a command. With an error, it has only its stream and number.
interface Streamed extends Update {
  stream: string;
  number: number;
  working: string; // the entry's id
  state: EntryState;
  error?: string;
}

// From the server: handler.py

interface About {
  login: string | null;
  tools: Record<string, { label: string; parameters: string[] }>;
  lessons: { name: string; title: string }[];
  shopTools: string[];
  missionTools: string[];
  defaults: Settings;
  maxFileBytes: number;
}

interface ModelStatus {
  state: "idle" | "loading" | "ready" | "absent" | "failed";
  text: string;
  fraction: number | null;
  defaults: Settings;
  model: string;
  models: { name: string; label: string }[];
}

interface Known {
  login: string | null;
  known: boolean;
  working: boolean;
}

// Each request, as [what is sent, what comes back].
interface Requests {
  about: [{}, About];
  status: [{ model: string | null }, ModelStatus];
  lesson: [{ name: string }, { teaching: string; slots: EntryUpdate["slots"] }];
  shop: [{ key: string }, { title: string; html: Html }];
  knows: [{ key: string }, Known];
  open: [{ key: string; records: unknown[] }, Update & { notice: string | null }];
  stop: [{ key: string }, {}];
  end: [{ key: string }, {}];
  save: [{ key: string; entry: string }, { text: string }];
  export: [{ key: string; entry: string }, { text: string }];
  attach: [{ key: string }, Update];
  overrule: [{ key: string; file: string; row: string; left_out: boolean }, Update];
  remove_file: [{ key: string; file: string }, Update];
  open_run: [{ key: string }, Update];
}

// To the server: commands.py

type Change = { observation: string } | { tool: string; arguments: Record<string, string> };

// Each command, and what it carries besides the key and the state of the controls.
interface Commands {
  ask: { question: string };
  retry: { entry: string };
  five_times: { entry: string };
  no_tools: { entry: string };
  other_model: { entry: string; model: string };
  go_on: { entry: string; step: number };
  allow: { entry: string; step: number };
  deny: { entry: string; step: number };
  what_if: { entry: string; step: number } & Change;
}
