-- From 22.05. #SBATCH lines stand at the top of a script.
SELECT hash_inx, LEFT(batch_script, 65536)
FROM `CLUSTER_job_script_table`
WHERE hash_inx IN (@ids)
