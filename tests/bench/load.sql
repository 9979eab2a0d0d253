-- Replaces the rows of a recording's database, whose cluster is renamed campus, with swhy-generate's.
-- FOLDER stands for the folder that holds its files.
SET unique_checks = 0;
TRUNCATE campus_job_table;
TRUNCATE campus_step_table;
TRUNCATE campus_assoc_table;
TRUNCATE campus_event_table;
TRUNCATE campus_resv_table;
TRUNCATE qos_table;
TRUNCATE txn_table;
TRUNCATE acct_table;
TRUNCATE user_table;
DELETE FROM tres_table WHERE id > 1000;
INSERT INTO tres_table (creation_time, id, type, name) VALUES (1, 1001, 'gres', 'gpu');

LOAD DATA INFILE 'FOLDER/assoc.tsv' INTO TABLE campus_assoc_table
  (id_assoc, creation_time, user, acct, parent_acct, lft, rgt, grp_tres)
  SET mod_time = creation_time, is_def = user <> '', qos = IF(lft = 1, ',1,', '');
INSERT INTO acct_table (creation_time, mod_time, name, description, organization)
  SELECT creation_time, mod_time, acct, acct, acct FROM campus_assoc_table WHERE user = '';
INSERT INTO user_table (creation_time, mod_time, name)
  SELECT creation_time, mod_time, user FROM campus_assoc_table WHERE user <> '';
LOAD DATA INFILE 'FOLDER/qos.tsv' INTO TABLE qos_table (id, creation_time, name, max_tres_pu)
  SET mod_time = creation_time, description = name;
LOAD DATA INFILE 'FOLDER/event.tsv' INTO TABLE campus_event_table
  (time_start, time_end, state, node_name, cluster_nodes, reason, tres);
LOAD DATA INFILE 'FOLDER/resv.tsv' INTO TABLE campus_resv_table
  (id_resv, time_start, time_end, flags, resv_name, nodelist, tres);
LOAD DATA INFILE 'FOLDER/job.tsv' INTO TABLE campus_job_table
  (id_job, id_array_job, id_array_task, array_max_tasks, id_assoc, id_user, id_qos, priority,
   timelimit, cpus_req, mem_req, state, state_reason_prev, flags,
   time_submit, time_eligible, time_start, time_end, mod_time,
   job_name, account, `partition`, nodelist, nodes_alloc, tres_req, tres_alloc, submit_line, work_dir,
   array_task_str, array_task_pending)
  SET id_group = id_user, id_resv = 0, id_wckey = 0, het_job_id = 0, het_job_offset = 4294967294;

UPDATE cluster_table SET mod_time = (SELECT MIN(time_start) FROM campus_event_table);
ANALYZE TABLE campus_job_table, campus_assoc_table;
