-- Moves a table's deadline, unless an append has set another since the caller read the table.
local heads, deadlines = unpack(KEYS)
local table_id, head, due = unpack(ARGV)

if redis.call('HGET', heads, table_id) ~= head then return 0 end
return redis.call('ZADD', deadlines, 'XX', due, table_id)
