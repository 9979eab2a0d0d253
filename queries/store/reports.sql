-- The reports that speak for some of [$1, $2). Their histograms are read with the totals.
SELECT id, recap || '{"partitions": []}'
FROM swhy.report
WHERE extract(epoch FROM "end") > $1 AND extract(epoch FROM start) < $2
