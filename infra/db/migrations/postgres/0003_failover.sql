-- Epochs. After a failover or a restore, transaction ids may be used again, so whatever is ordered
-- by them starts a new epoch.

ALTER TABLE installation
    ADD COLUMN server_started timestamptz NOT NULL DEFAULT pg_postmaster_start_time();

-- Opens a new epoch if this is not the server, or not the row, that the last one was opened on.
-- A promoted standby and a recovered copy both have another start time, which any role may read on
-- any host. A restored dump shows in that the row's xmin is no longer the id stored in it.
-- The number comes from the clock, or two restores of one backup would get the same.
CREATE FUNCTION current_epoch() RETURNS integer LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    found_epoch integer;
BEGIN
    LOOP
        SELECT feed_epoch INTO found_epoch FROM installation
        WHERE server_started = pg_postmaster_start_time()
          AND feed_xid % 4294967296 = xmin::text::bigint;
        EXIT WHEN FOUND;
        UPDATE installation
        SET feed_epoch = greatest(feed_epoch + 1, extract(epoch FROM now() - '2026-01-01Z')::integer),
            feed_xid = pg_current_xact_id()::text::bigint,
            server_started = pg_postmaster_start_time()
        WHERE server_started <> pg_postmaster_start_time()
           OR feed_xid % 4294967296 <> xmin::text::bigint
        RETURNING feed_epoch INTO found_epoch;
        EXIT WHEN FOUND OR NOT EXISTS (SELECT FROM installation);  -- else another has just done it
    END LOOP;
    RETURN found_epoch;
END $$;

-- A node writes here to find out whether it can write.
CREATE TABLE write_probe (
    id     integer PRIMARY KEY,
    at     bigint  NOT NULL,
    filler bytea
);

CREATE OR REPLACE FUNCTION log_ended_game() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO ended_games (epoch, txid, game_key)
    SELECT current_epoch(), pg_current_xact_id()::text::bigint, NEW.game_key FROM installation
    ON CONFLICT DO NOTHING;  -- a move from SQLite brings its own log
    RETURN NULL;
END $$;
