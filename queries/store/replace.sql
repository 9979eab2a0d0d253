-- Gives report $1 its window, and deletes whatever else the cluster has there.
WITH fresh AS (
    SELECT * FROM swhy.report WHERE id = $1
), overlapped AS (
    DELETE FROM swhy.span s USING swhy.report r, fresh
    WHERE r.id = s.report AND r.cluster = fresh.cluster
        AND s.start < fresh."end" AND s."end" > fresh.start
    -- A report's first row is dated by its hour, which may begin before its window does.
    RETURNING s.*, least(s."end", fresh."end") AS lost_until,
        CASE WHEN r.start >= fresh.start THEN r.first_hour ELSE fresh.start END AS lost_from
), waiting AS (
    DELETE FROM swhy.waiting_hour h USING overlapped o
    WHERE h.report = o.report AND h.start >= o.lost_from AND h.start < o.lost_until
), capacity AS (
    DELETE FROM swhy.capacity_hour h USING overlapped o
    WHERE h.report = o.report AND h.start >= o.lost_from AND h.start < o.lost_until
), waits AS (
    DELETE FROM swhy.waits_hour h USING overlapped o
    WHERE h.report = o.report AND h.start >= o.lost_from AND h.start < o.lost_until
), shortage AS (
    DELETE FROM swhy.shortage_hour h USING overlapped o
    WHERE h.report = o.report AND h.start >= o.lost_from AND h.start < o.lost_until
), actions AS (
    DELETE FROM swhy.actions_hour h USING overlapped o
    WHERE h.report = o.report AND h.start >= o.lost_from AND h.start < o.lost_until
), totals AS (
    DELETE FROM swhy.total t USING overlapped o
    WHERE t.report = o.report AND t."end" > o.lost_from AND t.start < o.lost_until
)
INSERT INTO swhy.span
SELECT o.report, o.start, fresh.start FROM overlapped o, fresh WHERE o.start < fresh.start
UNION ALL
SELECT o.report, fresh."end", o."end" FROM overlapped o, fresh WHERE o."end" > fresh."end"
UNION ALL
SELECT id, start, "end" FROM fresh
