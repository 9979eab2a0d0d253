SET SESSION max_execution_time = @seconds * 1000
