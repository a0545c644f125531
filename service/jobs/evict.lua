#!lua flags=allow-oom
-- Gives up a table's stream for its archive, all at once. It is a script and not a transaction
-- because Redis refuses those when it is full, which is when this is needed most.
local archived, stream, metadata, heads, app_feed = unpack(KEYS, 1, 5)
local table_id, head, index, keep_from = unpack(ARGV, 1, 4)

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

-- The read models. For each further key: a command, a count, and that many arguments.
local at = 5
for key = 6, #KEYS do
  local last = at + 1 + tonumber(ARGV[at + 1])
  redis.call(ARGV[at], KEYS[key], unpack(ARGV, at + 2, last))
  at = last + 1
end
return 1
