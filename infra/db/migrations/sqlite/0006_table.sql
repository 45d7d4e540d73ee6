-- What a game's creator noted about it, as a JSON object. `owner` is the creator, unless the game is
-- an app's: erasing them erases it.
CREATE TABLE game_metadata (
    game_key bigint PRIMARY KEY,
    owner    text,
    entries  text   NOT NULL
);
CREATE INDEX game_metadata_owner ON game_metadata (owner) WHERE owner IS NOT NULL;

-- Who is listening to which game. Each node writes its own rows and numbers its writes, and its
-- rows count for as long as it keeps `seen_at` fresh.
CREATE TABLE presence_nodes (
    id      text   PRIMARY KEY,
    seen_at bigint NOT NULL,
    serial  bigint NOT NULL
);
CREATE TABLE presence (
    game_key bigint NOT NULL,
    serial   bigint NOT NULL,
    node     text   NOT NULL,
    players  text   NOT NULL,  -- separated by spaces
    PRIMARY KEY (game_key, node)
);
CREATE INDEX presence_changes ON presence (node, serial);
