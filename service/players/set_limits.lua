-- Changes a player's limits and keeps the change, if no other was made since the caller read them.
local player, changes, follow_ups = unpack(KEYS)
local count, change, blocked_until, daily_loss_limit, follow_up, due = unpack(ARGV)

if redis.call('LLEN', changes) ~= tonumber(count) then return 0 end
redis.call('RPUSH', changes, change)
for field, value in pairs({blocked_until = blocked_until, daily_loss_limit = daily_loss_limit}) do
  if value == '' then redis.call('HDEL', player, field) else redis.call('HSET', player, field, value) end
end
if follow_up ~= '' then redis.call('ZADD', follow_ups, due, follow_up) end
return 1
