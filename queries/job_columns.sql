-- What job.* stands for in the other files, in the order of enum job_column.
job_db_inx, id_job, id_array_job, id_array_task, array_max_tasks, het_job_id, het_job_offset,
id_assoc, id_user, id_qos, id_resv, priority, timelimit, cpus_req, mem_req, state,
state_reason_prev, flags, time_submit, time_eligible, time_start, time_end, mod_time,
array_task_str, job_name, account, job.partition, nodelist, constraints, tres_req, tres_alloc,
`licenses`, `submit_line`, `script_hash_inx`, `batch_script` <> '', `segment_size`, `exclusive`,
`oversubscribe`
