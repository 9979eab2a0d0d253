-- As assoc_usage.sql, from 24.11. There is a row for each association, and id_alt is the QOS.
SELECT id_alt, id_tres, time_start, 0, SUM(alloc_secs) FROM `CLUSTER_qos_usage_month_table`
WHERE id_alt IN (@ids) AND time_start < @low GROUP BY 1, 2, 3
UNION ALL
SELECT id_alt, id_tres, time_start, 86400, SUM(alloc_secs) FROM `CLUSTER_qos_usage_day_table`
WHERE id_alt IN (@ids) AND time_start >= @low AND time_start < @high GROUP BY 1, 2, 3
UNION ALL
SELECT id_alt, id_tres, time_start, 3600, SUM(alloc_secs) FROM `CLUSTER_qos_usage_hour_table`
WHERE id_alt IN (@ids) AND time_start >= @high AND time_start <= @start - 3600 GROUP BY 1, 2, 3
ORDER BY 3, 1, 2
