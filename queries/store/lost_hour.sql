-- The first stored hour that report $1 would replace by one with under half of its job starts, or
-- of its allocated CPU time. Those are facts, so the new report must lack records.
WITH fresh AS (
    SELECT * FROM swhy.report WHERE id = $1
), work AS (
    SELECT h.report, h.start, 'starts' AS measure,
        (SELECT sum(n) FROM unnest(h.jobs) AS n) AS amount
    FROM fresh, swhy.waits_hour h
    WHERE h.start > fresh.start - interval '1 hour' AND h.start < fresh."end"
        AND h.outcome = 'started'
    UNION ALL
    SELECT h.report, h.start, 'allocated', h.seconds
    FROM fresh, swhy.capacity_hour h
    WHERE h.start > fresh.start - interval '1 hour' AND h.start < fresh."end"
        AND h.resource = 'cpu' AND h.class = 'allocated'
), stored AS (
    SELECT w.start, w.measure, sum(w.amount) AS amount,
        extract(epoch FROM w.start - fresh.first_hour) / 3600 AS hour
    FROM fresh
    JOIN swhy.report r ON r.cluster = fresh.cluster
    JOIN swhy.span s ON s.report = r.id AND s.start < fresh."end" AND s."end" > fresh.start
    JOIN work w ON w.report = r.id
        AND w.start >= CASE WHEN r.start >= fresh.start THEN r.first_hour ELSE fresh.start END
        AND w.start < least(s."end", fresh."end")
        AND w.start + interval '1 hour' > s.start
    GROUP BY w.start, w.measure, fresh.first_hour
), offered AS (
    SELECT w.measure, sum(w.amount) AS amount,
        extract(epoch FROM w.start - fresh.first_hour) / 3600 AS hour
    FROM fresh JOIN work w ON w.report = fresh.id
    GROUP BY w.start, w.measure, fresh.first_hour
)
-- An hour that was stored from another time zone may straddle two of the new ones.
SELECT extract(epoch FROM s.start)::bigint
FROM stored s
LEFT JOIN offered a ON a.measure = s.measure AND a.hour = floor(s.hour)
LEFT JOIN offered b ON b.measure = s.measure AND b.hour = ceil(s.hour) AND b.hour <> floor(s.hour)
WHERE 2 * (coalesce(a.amount, 0) + coalesce(b.amount, 0)) < s.amount
ORDER BY 1 LIMIT 1
