-- Whose home screen has changed. Triggers write it, so it has what older nodes do too. Nodes read
-- everything anew after a crash or a failover, so it need not survive one.
CREATE UNLOGGED TABLE home_changes (
    txid      bigint NOT NULL DEFAULT pg_current_xact_id()::text::bigint,
    player_id text   NOT NULL,
    topic     text   NOT NULL  -- tables, ticket or rounds
);
CREATE INDEX home_changes_order ON home_changes (txid);

-- The transactions that a statement cannot see yet: those from next_txid on, and those running.
CREATE VIEW home_horizon AS
SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint AS next_txid,
       to_json(ARRAY(SELECT pg_snapshot_xip(pg_current_snapshot())::text::bigint))::text AS running;

-- Only a game that has been on an open home screen notes its turns and scores.
ALTER TABLE games ADD COLUMN followed boolean NOT NULL DEFAULT false;

CREATE FUNCTION note_turn() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO home_changes (player_id, topic)
    SELECT player_id, 'tables' FROM participants
    WHERE game_key = NEW.key AND seat IN (OLD.turn, NEW.turn);
    RETURN NULL;
END $$;
CREATE TRIGGER note_turn AFTER UPDATE ON games FOR EACH ROW
    WHEN (NEW.followed AND OLD.turn IS DISTINCT FROM NEW.turn) EXECUTE FUNCTION note_turn();

CREATE FUNCTION note_listing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO home_changes (player_id, topic)
    SELECT player_id, 'tables' FROM participants
    WHERE game_key = NEW.game_key AND standing <> 'gone'
      AND (SELECT followed FROM games WHERE key = NEW.game_key);
    RETURN NULL;
END $$;
CREATE TRIGGER note_listing AFTER UPDATE ON listings FOR EACH ROW EXECUTE FUNCTION note_listing();

CREATE FUNCTION note_player() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO home_changes (player_id, topic)
    VALUES (coalesce(NEW.player_id, OLD.player_id), TG_ARGV[0]);
    RETURN NULL;
END $$;
CREATE TRIGGER note_new_participant AFTER INSERT ON participants FOR EACH ROW
    WHEN (NEW.standing IN ('invited', 'waiting', 'playing')) EXECUTE FUNCTION note_player('tables');
CREATE TRIGGER note_participant AFTER UPDATE ON participants FOR EACH ROW
    WHEN (OLD.standing <> NEW.standing) EXECUTE FUNCTION note_player('tables');
CREATE TRIGGER note_ticket AFTER INSERT OR DELETE OR UPDATE OF game_id ON tickets FOR EACH ROW
    EXECUTE FUNCTION note_player('ticket');

-- Where each player is in the latest round of each tournament that they play in.
CREATE TABLE round_calls (
    player_id  text NOT NULL,
    tournament text NOT NULL,
    body       text NOT NULL,  -- JSON
    PRIMARY KEY (player_id, tournament)
);
CREATE INDEX round_calls_of_tournament ON round_calls (tournament);

ALTER TABLE webhooks ADD COLUMN only_absent boolean NOT NULL DEFAULT false;
