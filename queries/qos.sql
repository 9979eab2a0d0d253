-- Deleted ones too: old jobs point to them.
SELECT id, mod_time, deleted, name,
       grp_jobs, grp_wall, grp_tres, grp_tres_mins, grp_tres_run_mins, max_jobs_pa,
       max_jobs_per_user, max_wall_duration_per_job, max_tres_mins_pj, max_tres_pj, max_tres_pn,
       min_tres_pj, max_tres_pa, max_tres_pu, max_tres_run_mins_pa, max_tres_run_mins_pu,
       min_prio_thresh, priority, flags, usage_factor, `limit_factor`, preempt, preempt_mode
FROM `qos_table`
ORDER BY id
