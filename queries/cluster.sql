-- mod_time is the controller's last registration, or its sign-off once control_port is 0.
SELECT rpc_version DIV 256, IF(control_port > 0, mod_time, 0)
FROM `cluster_table`
WHERE name = @cluster
