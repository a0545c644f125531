-- Sets a player's name, or with an empty one erases it. If it replaces another, or might, this
-- queues the follow-up that takes it to their seats, and answers 1.
local follow_ups = KEYS[4]
local name, words, follow_up, due = unpack(ARGV, 3, 6)

if name == '' then
  redis.call('HDEL', player, 'name', 'seat_name')
  redis.call('HSET', player, 'erased_at', now)
  if redis.call('HEXISTS', player, 'words') == 1 then list('') end
  return 0
end
if redis.call('HGET', player, 'name') == name then return 0 end
redis.call('HSET', player, 'name', name)
redis.call('HDEL', player, 'seat_name')
list(words)
if follow_up ~= '' then redis.call('ZADD', follow_ups, due, follow_up) end
return 1
