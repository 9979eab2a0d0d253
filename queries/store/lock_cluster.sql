-- Runs copy their rows side by side, and take turns only to replace earlier ones.
SELECT pg_advisory_xact_lock(1937205369, hashtext(cluster)) FROM swhy.report WHERE id = $1
