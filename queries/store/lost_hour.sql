-- The first stored hour that report $1 would replace by one with under half of its job starts, or
-- of its allocated CPU time. Those are facts, so the new report must lack records.
-- Old and new hours meet by grouping: with no statistics on the new rows, a join is quadratic.
WITH fresh AS (
    SELECT * FROM swhy.report WHERE id = $1
), work AS (
    SELECT h.report, h.start, 'starts' AS measure, sum(n) AS amount
    FROM fresh, swhy.waits_hour h, unnest(h.jobs) AS n
    WHERE h.start > fresh.start - interval '1 hour' AND h.start < fresh."end"
        AND h.outcome = 'started'
    GROUP BY 1, 2
    UNION ALL
    SELECT h.report, h.start, 'allocated', sum(h.seconds)
    FROM fresh, swhy.capacity_hour h
    WHERE h.start > fresh.start - interval '1 hour' AND h.start < fresh."end"
        AND h.resource = 'cpu' AND h.class = 'allocated'
    GROUP BY 1, 2
), at_stake AS (
    SELECT w.*, w.report <> fresh.id AS old,
        extract(epoch FROM w.start - fresh.first_hour) / 3600 AS place
    FROM fresh, work w
    WHERE w.report = fresh.id OR (
        SELECT true FROM swhy.report r JOIN swhy.span s ON s.report = r.id
        WHERE r.id = w.report AND r.cluster = fresh.cluster
            AND s.start < fresh."end" AND s."end" > fresh.start
            AND w.start >= CASE WHEN r.start >= fresh.start THEN r.first_hour ELSE fresh.start END
        LIMIT 1
    )
), hours AS (
    SELECT measure, floor(place) AS hour, min(start) FILTER (WHERE old) AS start,
        sum(amount) FILTER (WHERE old) AS stored,
        coalesce(sum(amount) FILTER (WHERE NOT old), 0) AS offered,
        bool_or(place <> floor(place)) AS straddles -- it was stored from another time zone
    FROM at_stake GROUP BY 1, 2
), compared AS (
    SELECT start, stored, offered + CASE WHEN straddles AND lead(hour) OVER later = hour + 1
                                         THEN lead(offered) OVER later ELSE 0 END AS offered
    FROM hours WINDOW later AS (PARTITION BY measure ORDER BY hour)
)
SELECT extract(epoch FROM start)::bigint FROM compared WHERE 2 * offered < stored ORDER BY 1 LIMIT 1
