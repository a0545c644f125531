-- Stores what a player has won at their seats, and ranks them by it, if the wallet is as the caller
-- read it. They have played, so a guest is ranked from now on.
local player, wallet, leaderboard = unpack(KEYS)
local expected, expected_winnings, winnings, old_standing, new_standing = unpack(ARGV)

local found = redis.call('HMGET', wallet, 'state', 'winnings')
if (found[1] or '') ~= expected or (found[2] or '') ~= expected_winnings then return 0 end
-- They have been erased since they played.
if redis.call('HEXISTS', player, 'words') == 0 then return 1 end

redis.call('HDEL', player, 'unranked')
if winnings ~= '' then redis.call('HSET', wallet, 'winnings', winnings) end
if found[1] then
  redis.call('ZREM', leaderboard, old_standing)
  redis.call('ZADD', leaderboard, 0, new_standing)
end
return 1
