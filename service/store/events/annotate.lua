-- Sets a field of a table's metadata as a command with no events would: only if the log ends where
-- the caller saw it end. Raising `erasures` makes every command that is under way decide again.
local metadata, heads, idempotency_key = unpack(KEYS)
local table_id, expected_head, field, value, record = unpack(ARGV)

if record ~= '' and redis.call('EXISTS', idempotency_key) == 1 then return 0 end
if redis.call('HGET', heads, table_id) ~= expected_head then return 0 end

redis.call('HSET', metadata, field, value)
redis.call('HINCRBY', metadata, 'erasures', 1)
if record ~= '' then redis.call('SET', idempotency_key, record, 'EX', 86400) end
return 1
