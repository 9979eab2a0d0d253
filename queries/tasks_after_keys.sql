-- Tasks that were held or throttled throughout the window, and split from their array after it.
SELECT job.*
FROM `CLUSTER_job_table` AS job FORCE INDEX (array_job)
WHERE id_array_job IN (@ids) AND job_db_inx > @high
  AND time_eligible >= @end AND time_submit < @end AND (time_end >= @start OR time_end = 0)
