// node server.js PORT [POSTGRES_URL]
const { PostgresStore } = require("bgio-postgres");
const { CreateGameReducer, InitializeGame, ProcessGameConfig } = require("boardgame.io/internal");
const { Server } = require("boardgame.io/server");
const { game, playable } = require("./game");

const [port, url] = process.argv.slice(2);
const db = url ? new PostgresStore(url, { logging: false, pool: { min: 16, max: 16 } }) : undefined;
const server = Server({ games: [game], db, origins: false });

// One whole match, played ahead: its moves, and the state and log after each.
const config = ProcessGameConfig(game);
const reduce = CreateGameReducer({ game: config });
const script = [];
const states = [InitializeGame({ game: config, numPlayers: 4 })];
while (states.at(-1).ctx.gameover === undefined) {
  const { G } = states.at(-1);
  const card = playable(G, G.turn)[0];
  const payload = { type: "play", args: [card], playerID: String(G.turn) };
  script.push([G.turn, card]);
  states.push(reduce(states.at(-1), { type: "MAKE_MOVE", payload }));
}

// These three routes set a run up and check it. None is called while the clock runs.
server.router.get("/script", (ctx) => {
  ctx.body = script;
});
server.router.post("/age/:id/:moves", async (ctx) => {
  const past = states.slice(1, Number(ctx.params.moves) + 1);
  const log = past.flatMap((state) => state.deltalog);
  await server.db.setState(ctx.params.id, { ...past.at(-1), deltalog: undefined }, log);
  ctx.body = {};
});
server.router.get("/stored/:id", async (ctx) => {
  const { state } = await server.db.fetch(ctx.params.id, { state: true });
  ctx.body = { moves: state._stateID };
});

server.run({ port: { host: "127.0.0.1", port: Number(port) } });
