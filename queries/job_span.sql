-- The oldest and newest times, from the ends of indexes and from the jobs that are still open.
-- A time in the future is a job's begin time or a clock's error.
(SELECT time_submit, 0 FROM `CLUSTER_job_table` ORDER BY job_db_inx LIMIT 100)
UNION ALL
(SELECT time_submit, 0 FROM `CLUSTER_job_table` ORDER BY job_db_inx DESC LIMIT 100)
UNION ALL
(SELECT time_submit, 0 FROM `CLUSTER_job_table` FORCE INDEX (rollup)
 WHERE time_eligible > 0 ORDER BY time_eligible LIMIT 100)
UNION ALL
(SELECT time_submit, time_end FROM `CLUSTER_job_table` FORCE INDEX (rollup2)
 WHERE time_end BETWEEN 1 AND @end ORDER BY time_end DESC LIMIT 1)
UNION ALL
(SELECT MAX(time_submit), MAX(time_start) FROM `CLUSTER_job_table` FORCE INDEX (rollup2)
 WHERE time_end = 0 AND time_submit <= @end AND time_start <= @end)
