-- Deleted ones too: old jobs point to them.
SELECT id_assoc, mod_time, deleted, assoc.user, acct, parent_acct, assoc.partition,
       grp_jobs, grp_wall, grp_tres, grp_tres_mins, grp_tres_run_mins, max_jobs, max_wall_pj,
       max_tres_mins_pj, max_tres_pj, max_tres_pn, min_prio_thresh, priority, shares
FROM `CLUSTER_assoc_table` AS assoc
ORDER BY id_assoc
