// The line to the server, and this tab's own copy of its conversation.

const KEEP_DAYS = 1;
const UNREACHABLE = "The app is not answering. Check that it is running, then try again.";

// Its message is fit to show.
class Refusal extends Error {}

async function request(name, values = {}, file = null) {
  const data = { do: name, ...values };
  const reply = await server.call(file ? { binary: true, data: { ...data, file } } : data);
  if (!reply || reply.error) throw new Refusal(reply?.error ?? UNREACHABLE);
  return reply;
}

// The key is in sessionStorage, so it lasts through a reload and no other tab shares it. The runs
// are in IndexedDB, which has room for pictures. A browser may forbid both, and the page goes on.
class Keeper {
  key = "";
  records = [];

  async load() {
    try {
      this.key = sessionStorage.getItem("react-ui") ?? "";
      const opening = indexedDB.open("react-ui");
      opening.onupgradeneeded = () =>
        opening.result.createObjectStore("chats").createIndex("time", "time");
      this.database = await Keeper.result(opening);
      this.records = (await Keeper.result(this.store().get(this.key)))?.records ?? [];
      const old = IDBKeyRange.upperBound(Date.now() - KEEP_DAYS * 86_400_000);
      for (const key of await Keeper.result(this.store().index("time").getAllKeys(old))) {
        if (key !== this.key) this.store().delete(key);
      }
    } catch (error) {
      console.warn("This conversation will not outlast a reload.", error);
    }
  }

  static result(pending) {
    return new Promise((resolve, reject) => {
      pending.onsuccess = () => resolve(pending.result);
      pending.onerror = () => reject(pending.error);
    });
  }

  store() {
    return this.database?.transaction("chats", "readwrite").objectStore("chats");
  }

  replace(key, records) {
    if (key !== this.key) this.store()?.delete(this.key);
    Object.assign(this, { key, records });
    this.store()?.put({ time: Date.now(), records }, key);
    if (this.database) sessionStorage.setItem("react-ui", key);
  }

  // Keeps only the entries in `ids`, with `record` among them.
  keep(ids, record) {
    const byId = new Map([...this.records, record].map((each) => [each.id, each]));
    this.replace(this.key, ids.map((id) => byId.get(id)).filter(Boolean));
  }
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
