// What this tab remembers through a reload, or a restart of the server. It is in sessionStorage,
// which no other tab can read, and which the browser drops with the tab.
import { tell } from "./notice.js";

const STATE = "react-ui-tab";
const DAY_MILLISECONDS = 86_400_000;
const IN_USE = "react-ui-in-use";
const TOO_LARGE =
  "This tab has no room for a copy of the whole conversation, so a restart of the app could" +
  " lose its latest runs. Save any that matter.";

const blank = (login) => ({
  login,
  key: "", // the server's name for the conversation
  records: {}, // by entry, in the conversation's order
  fileNames: [],
  controls: {}, // by name: those that differ from their defaults
  checkboxes: {},
  draft: "",
  model: null, // the main one
});

export class TabStorage {
  #warned = false;

  // What another login left in this tab is dropped.
  async load(login) {
    this.state = blank(login);
    try {
      const stored = JSON.parse(sessionStorage.getItem(STATE));
      if (stored?.login === login) Object.assign(this.state, stored);
      // A reload lets go of the conversation first. A duplicated tab does not, so it needs its own.
      if (sessionStorage.getItem(IN_USE)) this.state.key = "";
      sessionStorage.setItem(IN_USE, "yes");
      addEventListener("pagehide", () => sessionStorage.removeItem(IN_USE));
      // Back may bring a page out of the browser's memory, after its login has changed.
      addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
      Object.assign(this.state, await takeFirstReleaseCopy());
    } catch (error) {
      console.warn("This conversation will not outlast a reload.", error);
    }
    this.set({});
  }

  // If the records do not all fit, half as many are tried. All stay in memory.
  set(changes) {
    Object.assign(this.state, changes);
    const records = Object.entries(this.state.records);
    for (let count = records.length; count >= 0; count = count ? count >> 1 : -1) {
      try {
        const fitting = Object.fromEntries(records.slice(0, count));
        return sessionStorage.setItem(STATE, JSON.stringify({ ...this.state, records: fitting }));
      } catch (error) {
        if (error.name !== "QuotaExceededError") return; // a browser may forbid storage
        if (!this.#warned) tell(TOO_LARGE);
        this.#warned = true;
      }
    }
  }

  /** @param {Update} message */
  follow({ outline, entries = [] }) {
    const fresh = entries.filter(({ record }) => record);
    if (!outline && !fresh.length) return;
    const all = { ...this.state.records };
    for (const { id, record } of fresh) all[slot(id)] = record;
    const slots = outline?.ids.map(slot) ?? Object.keys(all);
    const records = Object.fromEntries(slots.map((each) => [each, all[each]]));
    this.set({ records, fileNames: outline?.fileNames ?? this.state.fileNames });
  }

  clear() {
    this.set(blank(this.state.login));
  }
}

// An object would sort an id that is all digits out of its place.
const slot = (id) => `entry-${id}`;

// The first release kept each tab's copy in IndexedDB, for a day. Other tabs may still need theirs.
async function takeFirstReleaseCopy() {
  const result = (pending) =>
    new Promise((resolve) => {
      pending.onsuccess = () => resolve(pending.result);
      pending.onerror = () => resolve(undefined);
    });
  const opening = indexedDB.open("react-ui");
  opening.onupgradeneeded = () => opening.transaction.abort(); // there is none, so make none
  const database = await result(opening);
  if (!database) return {};
  const store = database.transaction("chats", "readwrite").objectStore("chats");
  const key = sessionStorage.getItem("react-ui") ?? "";
  const copy = await result(store.get(key));
  const tooOld = IDBKeyRange.upperBound(Date.now() - DAY_MILLISECONDS);
  const old = await result(store.index("time").getAllKeys(tooOld));
  for (const each of [key, ...old]) store.delete(each);
  database.close();
  sessionStorage.removeItem("react-ui");
  if (!copy) return {};
  const files = copy.records.flatMap(({ runs }) => JSON.parse(runs[0]).files);
  return {
    records: Object.fromEntries(copy.records.map((record) => [slot(record.id), record])),
    fileNames: [...new Set(files.map(({ name }) => name))],
  };
}
