-- Erases a player's name and token, and takes them off the lists, if their wallet is as it was read.
local wallet, leaderboard = KEYS[4], KEYS[5]
local expected, standing = ARGV[3], ARGV[4]

if (redis.call('HGET', wallet, 'state') or '') ~= expected then return 0 end
redis.call('HDEL', player, 'name', 'seat_name', 'token')
unlist()
redis.call('ZREM', leaderboard, standing)
redis.call('HSET', player, 'erased_at', now, 'unranked', 'erased')
return 1
