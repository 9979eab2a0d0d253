-- Each statement must see what was committed while the one before it waited for a lock.
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL lock_timeout = '10min';
SET LOCAL idle_in_transaction_session_timeout = '10min';
