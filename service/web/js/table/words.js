// The words of the seats and the count.

import { vocabulary } from "../words/index.js";

const en = {
  away: "Away",
  offline: "Offline",
  kept_seat: "Reserved",
  points: "Points: {n}",
  see_count: "The count of deal {deal}",
  tied: "{n} each: a tie",
  tie_carries: "The next deal counts for more.",
  swept: "All eight tricks.",
  swept_bonus: "All eight tricks, so every point scores.",
  capped: "×{uncapped} is capped at ×{n}.",
};

const nl = {
  away: "Afwezig",
  offline: "Offline",
  kept_seat: "Bewaard",
  points: "Punten: {n}",
  see_count: "De telling van gift {deal}",
  tied: "Elk {n}: gelijk",
  tie_carries: "De volgende gift telt zwaarder.",
  swept: "Kapot: alle acht slagen.",
  swept_bonus: "Kapot: alle punten tellen mee.",
  capped: "×{uncapped} wordt begrensd tot ×{n}.",
};

const fr = {
  away: "Absent",
  offline: "Hors ligne",
  kept_seat: "Réservée",
  points: "Points\u00a0: {n}",
  see_count: "Le compte de la donne {deal}",
  tied: "{n} partout\u00a0: égalité",
  tie_carries: "La donne suivante comptera davantage.",
  swept: "Capot\u00a0: les huit plis.",
  swept_bonus: "Capot\u00a0: tous les points sont marqués.",
  capped: "×{uncapped} est plafonné à ×{n}.",
};

export const { t, word } = vocabulary({ en, nl, fr });
