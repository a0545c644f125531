-- Gives a player a token in place of the last. For a repeated request it changes nothing, and
-- answers with the first one's record.
local idempotency_key = KEYS[4]
local digest, guest, has_key, record = unpack(ARGV, 3, 6)

if has_key == '1' then
  local first = redis.call('GET', idempotency_key)
  if first then return first end
  redis.call('SET', idempotency_key, record, 'EX', 86400)
end
redis.call('HSET', player, 'token', digest)
if guest == '1' then redis.call('HSET', player, 'unranked', 'guest') end
list()
return record
