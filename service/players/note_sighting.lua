-- Notes that a player sat down or played at the time given, and answers with what the caller must
-- know of them. Nothing from before an erasure brings back what was erased.
local played, seat_name, words, in_room = unpack(ARGV, 3, 6)

local name, unranked, blocked_until, erased_at, listed = unpack(
  redis.call('HMGET', player, 'name', 'unranked', 'blocked_until', 'erased_at', 'words'))
local before_erasure = erased_at and now <= tonumber(erased_at)
if before_erasure and unranked and not listed then return {false, false, blocked_until, erased_at} end

-- A room gives a seat its player's own name, which the join may have read just before the erasure.
local stale = before_erasure or (erased_at and in_room == '1')
local named = seat_name ~= '' and not name and not stale
if named then redis.call('HSET', player, 'seat_name', seat_name) end
local row = list(named and words or nil)
if played == '1' then redis.call('ZADD', players, 'GT', now, row) end
return {name, unranked, blocked_until, erased_at}
