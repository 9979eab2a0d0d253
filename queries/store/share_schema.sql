-- Keeps migrations out until the transaction ends.
SELECT pg_advisory_xact_lock_shared(1937205369)
