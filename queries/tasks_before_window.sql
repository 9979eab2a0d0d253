-- An array is eligible from its earliest task, which may have ended before the window.
SELECT job_db_inx, id_array_job, time_submit, time_eligible
FROM `CLUSTER_job_table` FORCE INDEX (array_job)
WHERE id_array_job IN (@ids) AND time_eligible > 0 AND time_end > 0 AND time_end < @start
ORDER BY id_array_job, job_db_inx
