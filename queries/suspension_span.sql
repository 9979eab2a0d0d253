SELECT MIN(time_start), MAX(GREATEST(time_start, time_end))
FROM `CLUSTER_suspend_table`
