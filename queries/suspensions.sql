SELECT job_db_inx, time_start, time_end
FROM `CLUSTER_suspend_table`
WHERE job_db_inx BETWEEN @low AND @high
ORDER BY job_db_inx, time_start
