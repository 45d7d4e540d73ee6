// A record as a row of scenes, one for each call and each card, with all hands open.

import { advance } from "../table/scene.js";

const SHOWN = ["Dealt", "Looked", "TrumpChosen", "Tapped", "Passed", "CardPlayed", "DealScored"];

/** @typedef {{scene: Scene, event: GameEvent}} Step */

/** @param {View} last @param {Entry[]} entries @param {ScoredDeal[]} deals @returns {Step[]} */
export function timeline(last, entries, deals) {
  /** @type {Scene} */
  let scene = { ...last, status: "playing", away: [], score: { north_south: 0, east_west: 0 } };
  /** @type {Step[]} */
  const steps = [];
  for (const entry of entries) {
    const { event } = entry;
    if (!SHOWN.includes(event.type)) continue;
    scene = advance(scene, entry, deals);
    // The factors are known from the chart, and settled by the first card.
    const row = event.type === "CardPlayed" && deals.find(({ deal }) => deal === scene.deal);
    if (row) scene = { ...scene, factors: row.factors, multiplier: row.multiplier };
    steps.push({ scene, event });
  }
  // Where a typed-in game stops between deals, the record has one more that its table never saw.
  if (last.origin === "typed_in" && scene.deal > last.prepared) {
    return steps.filter((step) => step.scene.deal <= last.prepared);
  }
  return steps;
}
