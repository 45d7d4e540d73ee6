// The words of the page about luck. The verdicts come from the server.

import { vocabulary } from "../words/index.js";

const en = {
  luck: "Were my cards bad?",
  counted: "Hands counted: {deals}, from your games that have ended.",
  no_player: "Play a game first: your cards are counted once it has ended.",
  behind: "Your last games are still being counted.",
  card_points: "Card points in a hand",
  manilles: "Manilles in a hand",
  long_suits: "Hands with four or more of a suit",
  yours: "You: {value}",
  expected: "Average: {value}",
  picture: "You: {own}. Average: {expected}. Usual: from {from} to {to}.",
  band: "The band is what 19 players in 20 get in as many hands.",
};

const nl = {
  luck: "Had ik slechte kaarten?",
  counted: "Getelde handen: {deals}, uit je afgelopen spellen.",
  no_player: "Speel eerst een spel: je kaarten tellen mee zodra het afgelopen is.",
  behind: "Je laatste spellen worden nog geteld.",
  card_points: "Kaartpunten per hand",
  manilles: "Manillen per hand",
  long_suits: "Handen met vier of meer van één kleur",
  yours: "Jij: {value}",
  expected: "Gemiddeld: {value}",
  picture: "Jij: {own}. Gemiddeld: {expected}. Gewoon: van {from} tot {to}.",
  band: "De strook is wat 19 spelers op 20 krijgen in evenveel handen.",
};

const fr = {
  luck: "Ai-je eu de mauvaises cartes ?",
  counted: "Mains comptées : {deals}, dans vos parties terminées.",
  no_player: "Jouez d’abord une partie : vos cartes comptent dès qu’elle est terminée.",
  behind: "Vos dernières parties sont encore en cours de comptage.",
  card_points: "Points de cartes par main",
  manilles: "Manilles par main",
  long_suits: "Mains avec quatre cartes ou plus d’une couleur",
  yours: "Vous : {value}",
  expected: "Moyenne : {value}",
  picture: "Vous : {own}. Moyenne : {expected}. Habituel : de {from} à {to}.",
  band: "La bande montre ce que reçoivent 19 joueurs sur 20 en autant de mains.",
};

export const { t } = vocabulary({ en, nl, fr });
