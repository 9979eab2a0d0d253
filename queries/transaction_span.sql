SELECT (SELECT txn.timestamp FROM `txn_table` AS txn ORDER BY id LIMIT 1),
       (SELECT txn.timestamp FROM `txn_table` AS txn ORDER BY id DESC LIMIT 1)
