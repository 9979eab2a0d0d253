SELECT id, type, name
FROM `tres_table`
ORDER BY id
