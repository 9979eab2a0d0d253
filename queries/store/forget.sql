-- Reports of the same cluster as report $1 of which nothing is left.
DELETE FROM swhy.report r
WHERE cluster = (SELECT cluster FROM swhy.report WHERE id = $1)
    AND NOT EXISTS (SELECT FROM swhy.span s WHERE s.report = r.id)
