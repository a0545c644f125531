-- The one way into a table's stream. Redis does not roll a failed script back, so every check
-- comes before the first write. With no commit to write, it only answers the checks.
local stream, metadata, heads, idempotency_key, deadlines, feed, app_feed, follow_ups = unpack(KEYS)
local server_record, canary, lifetimes = KEYS[9], KEYS[10], KEYS[11]
local table_id, expected_head, next_seq, has_key, reference, known_erasures = unpack(ARGV, 1, 6)

if has_key == '1' then
  local record = redis.call('GET', idempotency_key)
  if record then return {'repeated', record} end
end

local head = redis.call('HGET', heads, table_id) or ''
local erasures = redis.call('HGET', metadata, 'erasures') or '0'
if head ~= expected_head or erasures ~= known_erasures then
  return {'behind', head, erasures, redis.call('XRANGE', stream, next_seq, '+', 'COUNT', 200)}
end

if reference ~= '' then
  local seq = redis.call('HGET', metadata, reference)
  if seq == 'closed' then return {'reference_closed'} end
  if seq then return {'reference_used', seq} end
end

if #ARGV == 6 then return {'current'} end

-- After a failover or a restore, cards that were seen may be back in the pack. See losses.py.
local replication_id, losses = unpack(redis.call('HMGET', server_record, 'replication_id', 'losses'))
local info = redis.pcall('INFO', 'replication')
if replication_id ~= (type(info) == 'string' and info:match('master_replid:(%x+)') or '')
    or redis.pcall('OBJECT', 'ENCODING', canary) == 'int' then
  return {'server_changed'}
end
local exposed = losses and redis.call('HGET', metadata, 'losses') ~= losses
if exposed and head ~= '' and ARGV[16] ~= losses then return {'exposed', losses} end

local commit, last_seq, new_head, record, due, app, keep_from, to_follow, at = unpack(ARGV, 7, 15)
redis.call('XADD', stream, last_seq, 'c', commit)
redis.call('HSET', heads, table_id, new_head)
local open_row, lifetime = ARGV[17], ARGV[18]
if lifetime ~= '' then
  redis.call('ZREM', lifetimes, open_row)
  redis.call('ZADD', lifetimes, 0, lifetime)
end
if #ARGV > 18 then redis.call('HSET', metadata, unpack(ARGV, 19)) end
if exposed then redis.call('HSET', metadata, 'losses', losses) end
for follow_up in to_follow:gmatch('[^\n]+') do redis.call('ZADD', follow_ups, at, follow_up) end
if has_key == '1' then redis.call('SET', idempotency_key, record, 'EX', 86400) end
if due == '' then
  redis.call('ZREM', deadlines, table_id)
else
  redis.call('ZADD', deadlines, due, table_id)
end
redis.call('XADD', feed, 'MAXLEN', '~', 5000, '*', 't', table_id, 'a', app, 'h', new_head:sub(-12))
redis.call('XADD', app_feed, 'MINID', '~', keep_from, '*', 't', table_id, 'f', next_seq, 'l', last_seq)
return {'current'}
