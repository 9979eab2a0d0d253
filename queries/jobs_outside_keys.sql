-- The rest: older jobs that lasted into the window, and tasks that split from their array later.
-- The index holds both times and the key, so only rows that are wanted are fetched.
SELECT job.*
FROM `CLUSTER_job_table` AS job FORCE INDEX (rollup2)
WHERE (time_end >= @start OR time_end = 0)
  AND (job_db_inx < @low OR (job_db_inx > @high AND time_eligible < @end))
  AND time_submit < @end
