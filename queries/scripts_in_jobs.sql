-- 21.08 keeps each script in its job's row.
SELECT job_db_inx, LEFT(batch_script, 65536)
FROM `CLUSTER_job_table`
WHERE job_db_inx IN (@ids)
