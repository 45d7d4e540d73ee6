-- Keeping order. Older nodes insert into apps and api_keys without naming columns, so nothing here
-- adds one to those.

CREATE TABLE blocks (
    player_id  text   NOT NULL REFERENCES players,
    other_id   text   NOT NULL,  -- no reference: its lock could deadlock two who block each other
    created_at bigint NOT NULL,
    PRIMARY KEY (player_id, other_id)
);
CREATE INDEX blocks_against ON blocks (other_id);

CREATE TABLE reports (
    id         text   PRIMARY KEY,
    reporter   text,  -- null once erased
    player_id  text   NOT NULL,
    game_id    text   NOT NULL,
    reason     text   NOT NULL,
    player_app text,
    game_app   text,
    created_at bigint NOT NULL
);
CREATE INDEX reports_by ON reports (reporter, created_at);
CREATE INDEX reports_about ON reports (player_id, created_at, id);
CREATE INDEX reports_of_player_app ON reports (player_app, created_at, id);
CREATE INDEX reports_of_game_app ON reports (game_app, created_at, id);

-- By a keyed digest of the player's outside id, so that a suspension outlives their erasure.
CREATE TABLE suspensions (
    digest       text   PRIMARY KEY,
    suspended_at bigint NOT NULL,
    player_id    text  -- only until the player is sure to be away at all their tables
);
CREATE INDEX suspensions_unsettled ON suspensions (player_id) WHERE player_id IS NOT NULL;

-- Games that were voided after their end. Their records are signed, so this is no event.
CREATE TABLE voided_games (
    game_key  bigint PRIMARY KEY,
    voided_at bigint NOT NULL
);

-- Who suspended, reinstated or voided. `key_id` is null for the operator.
CREATE TABLE rulings (
    id        text   PRIMARY KEY,
    ruled_at  bigint NOT NULL,
    action    text   NOT NULL,
    key_id    text,
    player_id text,
    game_id   text
);
CREATE INDEX rulings_about ON rulings (player_id) WHERE player_id IS NOT NULL;

CREATE TABLE app_settings (
    app_id       text    PRIMARY KEY REFERENCES apps,
    own_tables   boolean NOT NULL,
    own_accounts boolean NOT NULL
);

-- Each app's games. A trigger writes it, so it also has those of older nodes and of imports.
CREATE TABLE app_games (
    game_key   bigint PRIMARY KEY,
    app_id     text   NOT NULL,
    created_at bigint NOT NULL
);
CREATE INDEX app_games_newest ON app_games (app_id, created_at, game_key);

CREATE TRIGGER note_app_game AFTER INSERT ON events
WHEN NEW.version = 1
BEGIN
    INSERT OR IGNORE INTO app_games (game_key, app_id, created_at)
    SELECT NEW.game_key, json_extract(NEW.body, '$.app'), NEW.at WHERE json_valid(NEW.body);
END;

-- OR IGNORE leaves out the games of no app.
INSERT OR IGNORE INTO app_games (game_key, app_id, created_at)
SELECT g.key, json_extract(e.body, '$.app'), e.at
FROM games g CROSS JOIN events e ON e.game_key = g.key AND e.version = 1 WHERE json_valid(e.body);

-- A voided game moves to the end of the log of ended games, so that its readers get it again.
CREATE TRIGGER log_voided_game AFTER INSERT ON voided_games
BEGIN
    UPDATE ended_games
    SET epoch = (SELECT feed_epoch FROM installation),
        txid = 1 + coalesce((SELECT max(txid) FROM ended_games
                             WHERE epoch = (SELECT feed_epoch FROM installation)), 0)
    WHERE game_key = NEW.game_key;
END;
