-- Most of a window's jobs: those submitted in it lie side by side in the primary key.
-- Rows marked deleted only await purging; the jobs were real, so they are read too.
SELECT job.*
FROM `CLUSTER_job_table` AS job FORCE INDEX (PRIMARY)
WHERE job_db_inx BETWEEN @low AND @high
  AND time_submit < @end AND (time_end >= @start OR time_end = 0)
ORDER BY job_db_inx
