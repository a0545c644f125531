-- Ends a player's token, and queues the ending of their seats' tokens. This follow-up replaces that
-- of an earlier request, which could otherwise end tokens that are given out after this one is done.
local player, follow_ups = unpack(KEYS)
local follow_up, due = unpack(ARGV)

-- Delete first: a full Redis refuses a script's writes only if it has not written anything yet.
redis.call('HDEL', player, 'token')
local earlier = redis.call('HGET', player, 'last_ending')
if earlier then redis.call('ZREM', follow_ups, earlier) end
redis.call('HSET', player, 'last_ending', follow_up)
redis.call('ZADD', follow_ups, due, follow_up)
return 1
