-- Later ones too, since they shut out long jobs. A deleted one was in force until time_end.
SELECT time_start, time_end, flags, id_resv, resv_name, nodelist, tres, assoclist
FROM `CLUSTER_resv_table`
WHERE time_end >= @start OR time_end = 0
ORDER BY time_start, id_resv
