-- Gives a player a token in place of the last. For a repeated request it changes nothing, and
-- answers with the first one's record.
local player, idempotency_key = unpack(KEYS)
local digest, name, has_key, record = unpack(ARGV)

if has_key == '1' then
  local first = redis.call('GET', idempotency_key)
  if first then return first end
  redis.call('SET', idempotency_key, record, 'EX', 86400)
end
redis.call('HSET', player, 'token', digest)
if name ~= '' then redis.call('HSET', player, 'name', name) end
return record
