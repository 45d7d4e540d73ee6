-- The log of ended games, ordered like the feed. A game is signed when it ends or is imported, so a
-- trigger on signatures also catches the games that older nodes end.
CREATE TABLE ended_games (
    epoch    integer NOT NULL,
    txid     bigint  NOT NULL,
    game_key bigint  NOT NULL UNIQUE,
    PRIMARY KEY (epoch, txid, game_key)
);

-- How far each projection has read that log.
CREATE TABLE log_positions (
    name     text    PRIMARY KEY,
    epoch    integer NOT NULL,
    txid     bigint  NOT NULL,
    last_key bigint  NOT NULL
);

-- Games that have ended already come first, by their time. This is slow, so it precedes the locks.
INSERT INTO ended_games (epoch, txid, game_key)
SELECT -1, coalesce((SELECT at FROM events e WHERE e.game_key = s.game_key
                     ORDER BY version DESC LIMIT 1), 0), s.game_key
FROM signatures s;

-- Older nodes play on while this runs. Taking table locks one by one could deadlock with them, and
-- a lock that is waited for holds up all who come after it. So take them all here, in short tries.
DO $$
BEGIN
    FOR attempt IN 1..40 LOOP
        BEGIN
            -- Autovacuum gives way only to one who has waited a second.
            PERFORM set_config('lock_timeout', least(attempt * 100, 1200)::text, true);
            LOCK TABLE tickets, games, idempotency, events, signatures, guests, listings,
                participants, deal_results, feed, deliveries, webhooks, players, tokens, api_keys,
                apps, installation, signing_keys, identity_clock, identity_changes;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(0.3);
        END;
    END LOOP;
    RAISE EXCEPTION 'a long transaction, such as a backup, keeps the migration waiting: try again';
END $$;

-- Those that ended meanwhile.
INSERT INTO ended_games (epoch, txid, game_key)
SELECT -1, coalesce((SELECT at FROM events e WHERE e.game_key = s.game_key
                     ORDER BY version DESC LIMIT 1), 0), s.game_key
FROM signatures s WHERE NOT EXISTS (SELECT FROM ended_games l WHERE l.game_key = s.game_key);

CREATE FUNCTION log_ended_game() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO ended_games (epoch, txid, game_key)
    SELECT feed_epoch, pg_current_xact_id()::text::bigint, NEW.game_key FROM installation
    ON CONFLICT DO NOTHING;  -- a move from SQLite brings its own log
    RETURN NULL;
END $$;
CREATE TRIGGER log_ended_game AFTER INSERT ON signatures
    FOR EACH ROW EXECUTE FUNCTION log_ended_game();

-- The fence. A game's `format` is what it needs of a node. The first release knows only format 1,
-- and none of these columns: it moves `version` without `fenced_version`, which the check refuses,
-- and it looks for work in `wake_at` alone.
ALTER TABLE games ADD COLUMN format integer NOT NULL DEFAULT 1;
ALTER TABLE games ADD COLUMN fenced_wake_at bigint;
ALTER TABLE games ADD COLUMN fenced_version integer;
ALTER TABLE games ADD CONSTRAINT made_by_a_newer_version
    CHECK (format = 1 OR coalesce(fenced_version, 0) = version AND wake_at IS NULL) NOT VALID;
CREATE INDEX games_fenced_due ON games (fenced_wake_at) WHERE fenced_wake_at IS NOT NULL;

-- Its lobby leaves out the tables whose rules it would show wrongly.
ALTER TABLE listings ADD COLUMN in_fenced_lobby boolean NOT NULL DEFAULT false;
CREATE INDEX listings_whole_lobby ON listings (created_at, game_key)
    WHERE in_lobby OR in_fenced_lobby;

-- It matches the tickets whose game_id is null, so those for later formats wait with an empty one.
ALTER TABLE tickets ADD COLUMN format integer NOT NULL DEFAULT 1;
CREATE INDEX tickets_all_waiting ON tickets (created_at) WHERE coalesce(game_id, '') = '';
