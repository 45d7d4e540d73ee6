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
