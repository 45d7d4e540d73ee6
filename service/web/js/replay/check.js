// Reading a file, and verifying a record against the keys that this server publishes.

import { request } from "../api/request.js";
import { h } from "../dom.js";
import { decode, LARGEST_RECORD, readRecord } from "../proof/form.js";
import { verify } from "../proof/verify.js";
import { t } from "./proof-words.js";

/**
 * @typedef {object} Checked
 * @property {import("../proof/verify.js").Report | {verdict: "unchecked"}} report
 * @property {GameRecord | undefined} record if it can be read
 * @property {boolean} ours whether one of this server's keys signed it
 * @property {string} [file] its name
 */

/** @param {string} text @returns {Promise<Checked>} */
export async function check(text) {
  const read = readRecord(text);
  const record = read && read !== "newer" ? read : undefined;
  if (record && !crypto.subtle) return { report: { verdict: "unchecked" }, record, ours: false };
  const report = await verify(text);
  if (report.verdict !== "sound") return { report, record, ours: false };
  /** @type {{keys: {public_key: string}[]}} */
  const { keys } = await request("GET", "signing-keys");
  return { report, record, ours: keys.some((key) => key.public_key === report.signer) };
}

/** @param {File} file @returns {Promise<Checked>} */
export async function checkFile(file) {
  // A folder, or a file that has gone since it was chosen, is as unreadable as one that is too large.
  const bytes = file.size <= LARGEST_RECORD && (await file.arrayBuffer().catch(() => null));
  return { ...(await check(bytes ? decode(new Uint8Array(bytes)) : "")), file: file.name };
}

/** @param {(file: File) => unknown} use */
export function filePicker(use) {
  /** @param {{target: HTMLInputElement}} event */
  function onchange({ target }) {
    const [file] = target.files ?? [];
    // So that the same file can be chosen again after an edit.
    target.value = "";
    if (file) use(file);
  }
  return h("label.button", {}, t("verify_file"), h("input.unseen", { type: "file", onchange }));
}
