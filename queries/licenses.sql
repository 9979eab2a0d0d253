-- A cluster's share is a percentage unless the resource has the Absolute flag (23.02 and later).
SELECT CONCAT(res.name, '@', res.server),
       IF(res.flags & 1, `allowed`, res.count * COALESCE(`allowed`, `percent_allowed`) DIV 100)
FROM `clus_res_table` AS allowance
JOIN `res_table` AS res ON res.id = allowance.res_id
WHERE allowance.cluster = @cluster AND res.type = 1 AND res.deleted = 0 AND allowance.deleted = 0
ORDER BY res.id
