-- A row may come more than once.
SELECT job.* FROM `CLUSTER_job_table` AS job WHERE id_job IN (@ids)
UNION ALL
SELECT job.* FROM `CLUSTER_job_table` AS job FORCE INDEX (array_job) WHERE id_array_job IN (@ids)
UNION ALL
SELECT job.* FROM `CLUSTER_job_table` AS job FORCE INDEX (het_job) WHERE het_job_id IN (@ids)
