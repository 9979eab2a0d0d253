SELECT job.*
FROM `CLUSTER_job_table` AS job FORCE INDEX (PRIMARY)
WHERE job_db_inx IN (@ids)
