// Reading a record, and the form of its entries.

import { SEATS } from "../table/seats.js";

export const LARGEST_RECORD = 32 * 2 ** 20;
const DEEPEST = 16;
const MOST_CONTAINERS = 500_000;

/** @type {Record<string, string>} */
const FIELDS = {
  GameCreated:
    "rules rules_version first_dealer prepared visibility origin seal sealed creator app rematch_of turn_seconds invited reserved",
  SeatTaken: "seat player bot cut",
  SeatLeft: "seat",
  BotTookOver: "seat bot",
  Dealt: "deal dealer seal sealed",
  Looked: "seat auto",
  TrumpChosen: "seat trump blind auto",
  Tapped: "seat double auto",
  Passed: "seat auto",
  CardPlayed: "seat card trick_winner auto",
  DealScored: "deal multiplier points awarded score",
  GameEnded: "winner reason seat",
};

/** The keys of the objects within events, by the field that holds them. @type {Record<string, string>} */
const INNER = {
  rules:
    "target deal_limit no_trump tapping blind tie max_multiplier trick_points sweep_bonus must_beat must_cut_partner undercut",
  reserved: SEATS.join(" "),
  points: "north_south east_west",
  awarded: "north_south east_west",
  score: "north_south east_west",
};

/** @param {unknown} value */
export const isHex = (value, bytes = 32) =>
  typeof value === "string" && value.length === bytes * 2 && /^[0-9a-f]*$/.test(value);

/** @param {any} object @param {string} names */
const hasOnly = (object, names) =>
  Object.keys(object ?? {}).every((key) => names.split(" ").includes(key));

/** @param {any} value @returns {boolean} */
const onlyIntegers = (value) =>
  typeof value === "object"
    ? Object.values(value ?? {}).every(onlyIntegers)
    : typeof value !== "number" || Number.isSafeInteger(value);

/** @param {unknown} at */
const isTime = (at) => typeof at === "string" && at.length === 24 && new Date(at).toJSON() === at;

/** JSON.parse reads 1.0 as 1, so such a number is first made a true fraction. @param {string} json */
function parse(json) {
  JSON.parse(json); // the pattern is safe only on valid JSON
  const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|\d+([.eE][\d.eE+-]*)?/g;
  return JSON.parse(json.replace(tokens, (token, fraction) => (fraction ? "0.5" : token)));
}

/** A file as an editor may have saved it: UTF-8 or UTF-16, with or without a mark. @param {Uint8Array} bytes */
export function decode(bytes) {
  const [first, second] = bytes;
  const wide =
    first === 0xfe || first === 0 ? "utf-16be" : (first === 0xff || second === 0) && "utf-16le";
  return new TextDecoder(wide || "utf-8").decode(bytes);
}

/** Null if it is not a record that can be read. @param {string} text @returns {GameRecord | null} */
export function readRecord(text) {
  try {
    const record = text.length <= LARGEST_RECORD && parse(text);
    const known = record.format === "manille-record" && record.format_version === 1;
    const whole = typeof record.game === "string" && Array.isArray(record.entries);
    return known && whole && isPlain(text) ? record : null;
  } catch {
    return null;
  }
}

/** Within the limits, and with no key twice: JSON.parse would hide the first. @param {string} json */
function isPlain(json) {
  /** @type {Set<string>[]} */
  const open = [];
  let containers = 0;
  for (const [token, key, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}[\]]/g)) {
    if (token === "{" || token === "[") {
      if (open.push(new Set()) > DEEPEST || ++containers > MOST_CONTAINERS) return false;
    } else if (!key) {
      open.pop();
    } else if (colon) {
      const [keys, name] = [open.at(-1), JSON.parse(key)];
      if (keys?.has(name)) return false;
      keys?.add(name);
    }
  }
  return true;
}

/** Only known fields, and the right form in those that this verifier reads. @param {any} entry */
export function wellFormed(entry) {
  const event = entry?.event;
  if (!isTime(entry?.at) || !Object.hasOwn(FIELDS, event?.type)) return false;
  if (!hasOnly(event, `type ${FIELDS[event.type]}`) || !onlyIntegers(event)) return false;
  if (!Object.entries(INNER).every(([field, keys]) => hasOnly(event[field], keys))) return false;
  const { sealed } = event;
  switch (event.type) {
    case "GameCreated": {
      const { deals = [] } = sealed ?? {};
      const prepared =
        Array.isArray(deals) && deals.length === event.prepared && deals.every(isDeal);
      return (
        hasOnly(sealed, "salt secret deals") &&
        isHex(sealed?.salt) &&
        isHex(sealed.secret) &&
        prepared &&
        SEATS.includes(event.first_dealer)
      );
    }
    case "Dealt":
      return hasOnly(sealed, "salt hands") && isHex(sealed?.salt) && isDeal(sealed.hands);
    case "SeatTaken":
      return SEATS.includes(event.seat) && ((event.cut ?? null) === null || isHex(event.cut));
    case "SeatLeft":
    case "CardPlayed":
      return SEATS.includes(event.seat);
    default:
      return true;
  }
}

/** @param {any} hands */
function isDeal(hands) {
  if (!hasOnly(hands, SEATS.join(" "))) return false;
  if (!SEATS.every((seat) => Array.isArray(hands?.[seat]) && hands[seat].length === 8))
    return false;
  const cards = SEATS.flatMap((seat) => hands[seat]);
  return new Set(cards).size === 32 && cards.every((card) => /^[789JQKAT][CDHS]$/.test(card));
}
