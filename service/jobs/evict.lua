-- Gives up a table's stream for its archive, all at once. It is a script and not a transaction
-- because Redis refuses those when it is full, which is when this is needed most.
local archived, stream, metadata, heads, app_feed, table_key = unpack(KEYS, 1, 6)
local table_id, head, index, keep_from, version, commands = unpack(ARGV)

if redis.call('HGET', heads, table_id) ~= head then return 0 end
if not redis.call('SET', archived, index, 'NX') then return 1 end
redis.call('UNLINK', stream)

-- Every seed is in the log by now. A hash only returns to its compact form if it is made anew.
local fields = redis.call('HGETALL', metadata)
redis.call('UNLINK', metadata)
for i = 1, #fields, 2 do
  if fields[i]:sub(1, 5) ~= 'seed:' then redis.call('HSET', metadata, fields[i], fields[i + 1]) end
end

-- Otherwise only an append trims it, and the app may have stopped playing.
redis.call('XTRIM', app_feed, 'MINID', keep_from)

write_rows(table_key, version, cmsgpack.unpack(commands))
return 1
