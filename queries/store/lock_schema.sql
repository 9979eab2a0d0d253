-- The number spells "swhy".
SELECT pg_advisory_xact_lock(1937205369)
