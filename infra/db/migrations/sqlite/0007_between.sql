-- Whose home screen has changed. Triggers write it, so it has what older nodes do too.
CREATE TABLE home_changes (
    txid      integer PRIMARY KEY,  -- writers take turns, so a counter is their order
    player_id text    NOT NULL,
    topic     text    NOT NULL  -- tables, ticket or rounds
);

CREATE VIEW home_horizon AS
SELECT 1 + coalesce((SELECT max(txid) FROM home_changes), 0) AS next_txid, '[]' AS running;

-- Only a game that has been on an open home screen notes its turns and scores.
ALTER TABLE games ADD COLUMN followed boolean NOT NULL DEFAULT false;

CREATE TRIGGER note_turn AFTER UPDATE OF turn ON games
WHEN NEW.followed AND OLD.turn IS NOT NEW.turn
BEGIN
    INSERT INTO home_changes (player_id, topic)
    SELECT player_id, 'tables' FROM participants
    WHERE game_key = NEW.key AND seat IN (OLD.turn, NEW.turn);
END;

CREATE TRIGGER note_listing AFTER UPDATE ON listings
WHEN (SELECT followed FROM games WHERE key = NEW.game_key)
BEGIN
    INSERT INTO home_changes (player_id, topic)
    SELECT player_id, 'tables' FROM participants
    WHERE game_key = NEW.game_key AND standing <> 'gone';
END;

CREATE TRIGGER note_new_participant AFTER INSERT ON participants
WHEN NEW.standing IN ('invited', 'waiting', 'playing')
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (NEW.player_id, 'tables');
END;

CREATE TRIGGER note_participant AFTER UPDATE ON participants
WHEN OLD.standing <> NEW.standing
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (NEW.player_id, 'tables');
END;

CREATE TRIGGER note_new_ticket AFTER INSERT ON tickets
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (NEW.player_id, 'ticket');
END;

CREATE TRIGGER note_ticket AFTER UPDATE OF game_id ON tickets
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (NEW.player_id, 'ticket');
END;

CREATE TRIGGER note_ticket_gone AFTER DELETE ON tickets
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (OLD.player_id, 'ticket');
END;

-- Where each player is in the latest round of each tournament that they play in.
CREATE TABLE round_calls (
    player_id  text NOT NULL,
    tournament text NOT NULL,
    body       text NOT NULL,  -- JSON
    PRIMARY KEY (player_id, tournament)
);
CREATE INDEX round_calls_of_tournament ON round_calls (tournament);

ALTER TABLE webhooks ADD COLUMN only_absent boolean NOT NULL DEFAULT false;
