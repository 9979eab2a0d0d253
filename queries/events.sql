-- A drain (0x200) or failure (0x2000) is recorded only once the node is empty, so those of the next
-- 30 days may have begun in the window.
SELECT time_start, time_end, state, node_name, cluster_nodes, reason, tres
FROM `CLUSTER_event_table`
WHERE (time_end >= @start OR time_end = 0) AND time_start < @end + 30 * 86400
  AND (time_start < @end OR state & 0x2200 <> 0)
ORDER BY time_start, node_name
