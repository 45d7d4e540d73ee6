// Server-sent events. EventSource cannot send a token in a header, so this reads with fetch.

import { sleep } from "../sleep.js";
import { watchLine } from "./link.js";
import { backOff, mayMend, send } from "./request.js";

// The server sends a heartbeat every 15 seconds, so this much silence is a dead connection.
const SILENCE_MS = 20_000;

/**
 * @typedef {object} Source
 * @property {() => string} path asked again for each connection
 * @property {(name: string, data: string) => void} take gets each frame
 * @property {(error: unknown) => void} refused the stream is over
 * @property {() => boolean} [done] no new connection is needed
 * @property {() => boolean} [dozing] none is needed until the page is looked at again
 */

/**
 * Keep a stream open. Gives a function that drops the connection and makes a new one.
 * @param {Source} source @param {AbortSignal} signal
 */
export function keepOpen(source, signal) {
  const line = watchLine();
  let [connection, attempt] = [new AbortController(), 0];
  const reconnect = () => connection.abort();

  /** @param {AbortSignal} either */
  async function read(either) {
    let watchdog = 0;
    const expectMore = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => {
        line.lost();
        reconnect();
      }, SILENCE_MS);
    };
    try {
      expectMore();
      line.waiting();
      const { body } = await send(source.path(), { signal: either });
      line.fine();
      if (!body) return;
      await readFrames(body, expectMore, (name, data) => {
        attempt = 0;
        source.take(name, data);
      });
    } finally {
      clearTimeout(watchdog);
    }
  }

  async function run() {
    while (!source.done?.() && !signal.aborted) {
      connection = new AbortController();
      const either = AbortSignal.any([signal, connection.signal]);
      if (source.dozing?.()) {
        line.fine();
        await new Promise((wake) => either.addEventListener("abort", wake));
        continue;
      }
      try {
        await read(either);
      } catch (error) {
        if (either.aborted) continue;
        if (!mayMend(error)) return source.refused(error);
        line.lost();
      }
      await sleep(backOff(attempt++), either);
    }
  }

  // A phone that slept, or changed networks, may not have noticed that its connection is gone.
  addEventListener("online", reconnect, { signal });
  addEventListener("offline", reconnect, { signal });
  const onSight = () => (!document.hidden || source.dozing?.()) && reconnect();
  document.addEventListener("visibilitychange", onSight, { signal });
  run().finally(line.fine);
  return reconnect;
}

/**
 * @typedef {object} Listener
 * @property {(entry: Entry) => void} entry
 * @property {(view: View) => void} view
 * @property {(present: Presence) => void} presence
 * @property {(error: unknown) => void} refused
 */

/**
 * Hand over each entry after `from`, once and in order, and each view, until the game ends.
 * @param {View} from @param {Listener} listener @param {AbortSignal} signal
 */
export function follow(from, listener, signal) {
  let [version, ended] = [from.version, false];

  /** @param {string} name @param {string} data */
  function take(name, data) {
    if (name === "entry") {
      const entry = JSON.parse(data);
      version = entry.version;
      listener.entry(entry);
    } else if (name === "presence") {
      listener.presence(JSON.parse(data));
    } else if (name === "rewound") {
      location.reload(); // a failover has undone moves that the page shows
    } else if (name === "view") {
      const view = JSON.parse(data);
      if (view.version < version) return location.reload();
      ended = view.end_reason !== null;
      listener.view(view);
    }
  }

  const path = () => `games/${from.id}/stream?after=${version}`;
  return keepOpen({ path, take, refused: listener.refused, done: () => ended }, signal);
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
