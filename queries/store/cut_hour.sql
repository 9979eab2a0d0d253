-- What is stored of an hour in which the window of report $1 begins or ends, if the window has
-- only some of that.
SELECT extract(epoch FROM greatest(hour, s.start))::bigint,
       extract(epoch FROM least(hour + interval '1 hour', s."end"))::bigint
FROM swhy.report fresh
CROSS JOIN unnest(ARRAY[fresh.start, fresh."end"]) AS edge
JOIN swhy.report r ON r.cluster = fresh.cluster
JOIN swhy.span s ON s.report = r.id AND s.start < edge AND edge < s."end"
CROSS JOIN LATERAL (
    SELECT edge - extract(epoch FROM edge - r.first_hour)::bigint % 3600 * interval '1 second'
) AS cut (hour)
WHERE fresh.id = $1 AND hour <> edge
ORDER BY 1
