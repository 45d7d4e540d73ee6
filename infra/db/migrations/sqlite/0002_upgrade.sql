-- The log of ended games, ordered like the feed. A game is signed when it ends or is imported, so a
-- trigger on signatures also catches the games that older nodes end.
CREATE TABLE ended_games (
    epoch    integer NOT NULL,
    txid     bigint  NOT NULL,
    game_key bigint  NOT NULL UNIQUE,
    PRIMARY KEY (epoch, txid, game_key)
) WITHOUT ROWID;

-- How far each projection has read that log.
CREATE TABLE log_positions (
    name     text    PRIMARY KEY,
    epoch    integer NOT NULL,
    txid     bigint  NOT NULL,
    last_key bigint  NOT NULL
);

-- Games that have ended already come first, by their time.
INSERT INTO ended_games (epoch, txid, game_key)
SELECT -1, coalesce((SELECT at FROM events e WHERE e.game_key = s.game_key
                     ORDER BY version DESC LIMIT 1), 0), s.game_key
FROM signatures s;

-- Writers take turns here, so a counter is their order.
CREATE TRIGGER log_ended_game AFTER INSERT ON signatures
WHEN NOT EXISTS (SELECT 1 FROM ended_games WHERE game_key = NEW.game_key)
BEGIN
    INSERT INTO ended_games (epoch, txid, game_key)
    SELECT feed_epoch,
           1 + coalesce((SELECT max(txid) FROM ended_games WHERE epoch = feed_epoch), 0),
           NEW.game_key
    FROM installation;
END;

-- The fence. A game's `format` is what it needs of a node. The first release knows only format 1,
-- and none of these columns: it moves `version` without `fenced_version`, which the check refuses,
-- and it looks for work in `wake_at` alone.
ALTER TABLE games ADD COLUMN format integer NOT NULL DEFAULT 1;
ALTER TABLE games ADD COLUMN fenced_wake_at bigint;
ALTER TABLE games ADD COLUMN fenced_version integer CONSTRAINT made_by_a_newer_version
    CHECK (format = 1 OR coalesce(fenced_version, 0) = version AND wake_at IS NULL);
CREATE INDEX games_fenced_due ON games (fenced_wake_at) WHERE fenced_wake_at IS NOT NULL;

-- Its lobby leaves out the tables whose rules it would show wrongly.
ALTER TABLE listings ADD COLUMN in_fenced_lobby boolean NOT NULL DEFAULT false;
CREATE INDEX listings_whole_lobby ON listings (created_at, game_key)
    WHERE in_lobby OR in_fenced_lobby;

-- It matches the tickets whose game_id is null, so those for later formats wait with an empty one.
ALTER TABLE tickets ADD COLUMN format integer NOT NULL DEFAULT 1;
CREATE INDEX tickets_all_waiting ON tickets (created_at) WHERE coalesce(game_id, '') = '';
