-- Whatever the server's defaults are: no row is left out, text comes as it is stored, and a
-- statement does not queue behind a change of schema for longer than it may run.
SET SESSION sql_mode = '', sql_big_selects = 1, sql_select_limit = 18446744073709551615,
    character_set_results = binary, lock_wait_timeout = @seconds
