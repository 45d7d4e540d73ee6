// A small trick-taking game: 32 cards, follow suit, trumps, and a count after each deal.
// A card is a number: its suit times eight, plus its rank.
const { ActivePlayers, INVALID_MOVE } = require("boardgame.io/core");

const POINTS = [0, 0, 0, 1, 2, 3, 4, 5];
const DEALS = 17; // about as many as a game of Manille to 101
const suit = (card) => card >> 3;

function deal(random) {
  const deck = random.Shuffle([...Array(32).keys()]);
  return [0, 8, 16, 24].map((place) => deck.slice(place, place + 8));
}

function playable(G, player) {
  const hand = G.hands[player];
  const following = G.trick.length ? hand.filter((card) => suit(card) === suit(G.trick[0])) : [];
  return following.length ? following : hand;
}

function play({ G, playerID, random }, card) {
  const player = Number(playerID);
  if (player !== G.turn || !playable(G, player).includes(card)) return INVALID_MOVE;
  G.hands[player] = G.hands[player].filter((held) => held !== card);
  G.trick.push(card);
  G.turn = (player + 1) % 4;
  if (G.trick.length < 4) return;

  const strengths = G.trick.map(
    (c) => (c & 7) + (suit(c) === G.deal % 4 ? 16 : suit(c) === suit(G.trick[0]) ? 8 : 0),
  );
  G.turn = (G.turn + strengths.indexOf(Math.max(...strengths))) % 4;
  G.score[G.turn % 2] += G.trick.reduce((sum, c) => sum + POINTS[c & 7], 0);
  G.trick = [];
  if (G.hands[player].length === 0) {
    G.deal += 1;
    G.hands = deal(random);
  }
}

const game = {
  name: "tricks",
  seed: 1, // every match has the same cards, so the client can play from one script
  disableUndo: true,
  setup: ({ random }) => ({ deal: 0, turn: 0, hands: deal(random), trick: [], score: [0, 0] }),
  moves: { play: { move: play, client: false } },
  // The game keeps the turn itself. The framework's turns would double the log, and cost more.
  turn: { activePlayers: ActivePlayers.ALL },
  endIf: ({ G }) => (G.deal === DEALS ? { score: G.score } : undefined),
  playerView: ({ G, playerID }) => ({ ...G, hands: undefined, hand: G.hands[playerID] }),
};

module.exports = { game, playable };
