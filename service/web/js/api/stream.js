// Following a game. EventSource cannot send a token in a header, so this reads with fetch.

import { sleep } from "../sleep.js";
import { backOff, link, mayPass, Refusal, send } from "./request.js";

// The server sends a heartbeat every 15 seconds, so this much silence is a dead connection.
const SILENCE_MS = 25_000;

/** @typedef {{entry: (entry: Entry) => void, view: (view: View) => void, refused: (error: unknown) => void}} Listener */

/**
 * Hand over each entry after `from`, once and in order, and each view, until the game ends.
 * Gives a function that drops the connection and makes a new one.
 * @param {View} from @param {Listener} listener @param {AbortSignal} signal
 */
export function follow(from, listener, signal) {
  let [version, ended, attempt] = [from.version, false, 0];
  let connection = new AbortController();
  const reconnect = () => connection.abort();

  /** @param {string} name @param {string} data */
  function take(name, data) {
    attempt = 0;
    if (name === "entry") {
      const entry = JSON.parse(data);
      version = entry.version;
      listener.entry(entry);
    } else if (name === "rewound") {
      location.reload(); // a failover has undone moves that the page shows
    } else if (name === "view") {
      const view = JSON.parse(data);
      if (view.version < version) return location.reload();
      ended = view.end_reason !== null;
      listener.view(view);
    }
  }

  async function run() {
    while (!ended && !signal.aborted) {
      connection = new AbortController();
      let watchdog = 0;
      const alive = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(reconnect, SILENCE_MS);
      };
      try {
        alive();
        const init = { signal: AbortSignal.any([signal, connection.signal]) };
        const { body } = await send(`games/${from.id}/stream?after=${version}`, init);
        if (body) await readFrames(body, alive, take);
      } catch (error) {
        if (signal.aborted) return;
        const limited = error instanceof Refusal && error.status === 429;
        if (!mayPass(error) && !limited) return listener.refused(error);
        if (!connection.signal.aborted) link.onchange(false);
      } finally {
        clearTimeout(watchdog);
      }
      await sleep(backOff(attempt++), AbortSignal.any([signal, connection.signal]));
    }
  }

  // A phone that slept, or changed networks, may not have noticed that its connection is gone.
  addEventListener("online", reconnect, { signal });
  document.addEventListener("visibilitychange", () => document.hidden || reconnect(), { signal });
  run();
  return reconnect;
}

/** @param {ReadableStream<Uint8Array>} body @param {() => void} alive @param {(name: string, data: string) => void} take */
async function readFrames(body, alive, take) {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let [rest, name, data] = ["", "", ""];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    alive();
    const lines = (rest + decoder.decode(chunk.value, { stream: true })).split(/\r?\n/);
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice(6).trim();
      else if (line.startsWith("data:")) data += `${line.slice(5)}\n`;
      else if (!line) {
        if (data) take(name, data);
        [name, data] = ["", ""];
      }
    }
  }
}
