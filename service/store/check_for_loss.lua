#!lua flags=allow-oom
-- Compares this server with a partition's record of the last one, counts a loss if writes may be
-- missing, and brings the record up to date. Answers 1 if it counted one.
local record, canary = unpack(KEYS)
local address, unsynced, replicas, missing_since, now = unpack(ARGV)

local info = redis.pcall('INFO', 'server', 'replication')
local function fact(name)
  return type(info) == 'string' and info:match(name .. ':(%x+)') or ''
end
local replication_id, run_id = fact('master_replid'), fact('run_id')
local last_replication_id, last_run_id, last_address, was_unsynced, lost_at = unpack(
  redis.call('HMGET', record, 'replication_id', 'run_id', 'address', 'unsynced', 'lost_at'))

local replaced, lost = false, false
if last_replication_id then
  -- A restart or a backup changes the id too, but only a promotion keeps the old one as a second.
  local promoted = replication_id ~= last_replication_id
    and (fact('master_replid2'):match('[^0]') or address ~= last_address)
  -- APPEND leaves a number stored as text, and so does replaying it from the append-only file.
  -- Loading a snapshot stores it as an integer.
  local from_snapshot = redis.pcall('OBJECT', 'ENCODING', canary) == 'int'
  replaced = promoted or from_snapshot
  lost = replaced or (run_id ~= last_run_id and was_unsynced == '1')
end
-- A loss that was counted after that commit accounts for it already.
lost = lost or tonumber(missing_since) > tonumber(lost_at or 0)

if lost then
  redis.call('HINCRBY', record, 'losses', 1)
  redis.call('HSET', record, 'lost_at', math.max(now, missing_since))
end
if replaced then redis.call('HDEL', record, 'had_replica') end
if replicas ~= '0' then redis.call('HSET', record, 'had_replica', 1) end
redis.call('HSET', record, 'replication_id', replication_id, 'run_id', run_id,
  'address', address, 'unsynced', unsynced)
redis.call('SET', canary, 1)
redis.call('APPEND', canary, 0)
return lost and 1 or 0
