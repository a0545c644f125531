-- Stores a new record of an app and adds its id to a set, once for each idempotency key.
local record_key, ids, idempotency_key, nudged_apps, nudges = unpack(KEYS)
local id, app, record, most, receipt = unpack(ARGV)

local earlier = redis.call('GET', idempotency_key)
if earlier then return earlier end
if redis.call('SCARD', ids) >= tonumber(most) then return nil end

redis.call('SET', record_key, record)
redis.call('SADD', ids, id)
redis.call('SET', idempotency_key, receipt, 'EX', 86400)
redis.call('SADD', nudged_apps, app)
redis.call('XADD', nudges, 'MAXLEN', 1, '*', '', '')
return receipt
