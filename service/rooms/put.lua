-- Stores a room's settings, unless it would be one room too many.
local rooms = KEYS[1]
local name, settings, most = unpack(ARGV)
if redis.call('HEXISTS', rooms, name) == 0 and redis.call('HLEN', rooms) >= tonumber(most) then
  return 0
end
redis.call('HSET', rooms, name, settings)
return 1
