// One request to the API: credentials, safe retries, refusals and the server's clock.

import { randomUuid } from "../hex.js";
import { sleep } from "../sleep.js";
import { recall, remember } from "../storage.js";
import { language } from "../words/index.js";
import { watchLine } from "./link.js";

const ANSWER_MS = 10_000;
const RETRY_FOR_MS = 60_000;
const PASSING = [502, 503, 504];

/** The message is the server's `detail`. It is empty if the server could not be reached. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{code?: string, detail?: string, params?: {field?: string}} | null} [problem]
   * @param {string | null} [spoken] the language of its `detail`
   */
  constructor(status, problem, spoken) {
    super(problem?.detail ?? "");
    this.status = status;
    this.code = problem?.code ?? "";
    this.field = problem?.params?.field ?? "";
    this.language = spoken ?? "en";
  }
}

/** @param {unknown} error @param {string} code */
export const refusedAs = (error, code) => error instanceof Refusal && error.code === code;

let clockAhead = 0;

export const serverNow = () => Date.now() + clockAhead;

/** @returns {{id: string, name: string, token: string} | null} */
export const me = () => recall("player");

/** Random, so that a restarted server is not met by every page at once. @param {number} attempt */
export const backOff = (attempt) => Math.min(250 * 2 ** attempt, 4000) * (0.5 + Math.random() / 2);

/** A failure that the same request may get past later. @param {unknown} error */
export const mayPass = (error) => !(error instanceof Refusal) || PASSING.includes(error.status);

/** The same, for what is worth asking for as long as a screen is open. @param {unknown} error */
export const mayMend = (error) =>
  !(error instanceof Refusal) || error.status >= 500 || error.status === 429;

/**
 * One try. The address is relative, so the page also works behind a path prefix.
 * @param {string} path @param {RequestInit} init @returns {Promise<Response>}
 */
export async function send(path, init) {
  const [headers, token] = [new Headers(init.headers), me()?.token];
  headers.set("Accept-Language", language());
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(`v1/${path}`, { ...init, headers, cache: "no-store" });
  const time = Date.parse(response.headers.get("Manille-Time") ?? "");
  if (time) clockAhead = time - Date.now();
  if (response.ok) return response;
  if (response.status === 401 && token) {
    // The player was erased, or this is another database. They can still watch.
    if (me()?.token === token) remember("player", null);
    if (!init.method || init.method === "GET") return send(path, init);
  }
  const problem = await response.json().catch(() => null);
  throw new Refusal(response.status, problem, response.headers.get("Content-Language"));
}

/** @typedef {{body?: object, headers?: Record<string, string>, signal?: AbortSignal, answerMs?: number, once?: boolean, patient?: boolean}} Options */

/**
 * The text of the answer. A lost request is sent again under the same Idempotency-Key: a read
 * until its `signal` aborts, and a write for a minute. A `patient` one also waits out a rate limit.
 * @param {string} method @param {string} path @param {Options} options
 */
export async function requestText(method, path, options = {}) {
  const line = watchLine();
  // One that is given longer is slow by nature.
  if (!options.answerMs) line.waiting();
  try {
    return await retrying(method, path, options, line.lost);
  } finally {
    line.fine();
  }
}

/** @param {string} method @param {string} path @param {Options} options @param {() => void} lost */
async function retrying(method, path, { body, signal, ...options }, lost) {
  const headers = new Headers(options.headers);
  const file = body instanceof Blob ? body : null;
  if (body) headers.set("Content-Type", file?.type ?? "application/json");
  if (method !== "GET") headers.set("Idempotency-Key", randomUuid());
  const init = { method, headers, body: file ?? (body ? JSON.stringify(body) : null) };
  const giveUp = method === "GET" && signal ? Infinity : Date.now() + RETRY_FOR_MS;
  for (let attempt = 0; ; attempt++) {
    const timeout = AbortSignal.timeout(options.answerMs ?? ANSWER_MS);
    try {
      const either = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
      return await (await send(path, { ...init, signal: either })).text();
    } catch (error) {
      signal?.throwIfAborted();
      if (options.patient && refusedAs(error, "rate_limited") && Date.now() < giveUp) {
        await sleep(backOff(attempt + 2), signal);
        continue;
      }
      if (!mayPass(error)) throw error;
      if (options.once || Date.now() > giveUp) {
        throw error instanceof Refusal ? error : new Refusal(0);
      }
      lost();
      await sleep(backOff(attempt), signal);
    }
  }
}

/** @param {string} method @param {string} path @param {Options} [options] @returns {Promise<any>} */
export async function request(method, path, options) {
  return JSON.parse((await requestText(method, path, options)) || "null");
}

/**
 * A read that a screen needs: it also outlasts a rate limit and a fault of the server's.
 * @param {string} path @param {AbortSignal} signal @returns {Promise<any>}
 */
export async function insist(path, signal) {
  const line = watchLine();
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        return await request("GET", path, { signal });
      } catch (error) {
        if (signal.aborted || !mayMend(error)) throw error;
        line.lost();
        await sleep(backOff(attempt), signal);
      }
    }
  } finally {
    line.fine();
  }
}
