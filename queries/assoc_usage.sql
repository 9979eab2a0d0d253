-- Months before @low, days before @high, then the whole hours before @start. 0 stands for a month.
SELECT id, id_tres, time_start, 0, alloc_secs FROM `CLUSTER_assoc_usage_month_table`
WHERE id IN (@ids) AND time_start < @low
UNION ALL
SELECT id, id_tres, time_start, 86400, alloc_secs FROM `CLUSTER_assoc_usage_day_table`
WHERE id IN (@ids) AND time_start >= @low AND time_start < @high
UNION ALL
SELECT id, id_tres, time_start, 3600, alloc_secs FROM `CLUSTER_assoc_usage_hour_table`
WHERE id IN (@ids) AND time_start >= @high AND time_start <= @start - 3600
ORDER BY 3, 1, 2
