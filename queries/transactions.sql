-- From every time: a limit stands as the last change before the window left it, and today's value
-- holds only if no later change set it. The actions are those of enum txn_action.
SELECT txn.timestamp, txn.action, name, info
FROM `txn_table` AS txn
WHERE txn.action IN (1404, 1405, 1429, 1430, 1435, 1437, 1439, 1447, 1450, 1451)
  AND cluster IN ('', @cluster)
ORDER BY id
