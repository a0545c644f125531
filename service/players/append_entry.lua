-- The one way into a wallet's stream. It writes only if the wallet is as the caller read it, so
-- whatever the caller decided still holds. Every check comes before the first write.
local stream, wallet, wallets, leaderboard, follow_ups, idempotency_key = unpack(KEYS, 4, 9)
local index, scratch, adjustment_totals = unpack(KEYS, 10, 12)
local expected, expected_winnings, state, winnings, day_loss, seq, entry = unpack(ARGV, 3, 9)
local reference, amount, old_standing, new_standing, body = unpack(ARGV, 10, 14)
local debit_follow_up, due, lost, adjusted_day = unpack(ARGV, 15, 18)

local first_body = body ~= '' and redis.call('GET', idempotency_key)
if first_body and first_body ~= body then return {'key_reused'} end
local found = redis.call('HMGET', wallet, 'state', 'winnings')
if (found[1] or '') ~= expected or (found[2] or '') ~= expected_winnings then return {'behind'} end

local unranked, blocked_until, loss_limit = unpack(
  redis.call('HMGET', player, 'unranked', 'blocked_until', 'daily_loss_limit'))
if debit_follow_up ~= '' then
  if blocked_until and tonumber(blocked_until) > now then return {'blocked', blocked_until} end
  if loss_limit and tonumber(lost) > tonumber(loss_limit) then return {'loss_limit', loss_limit} end
end

redis.call('XADD', stream, seq, 'e', entry)
redis.call('HSET', wallet, 'state', state, reference, amount)
if day_loss ~= '' then redis.call('HSET', wallet, 'day_loss', day_loss) end
if winnings ~= '' then
  redis.call('HSET', wallet, 'winnings', winnings)
elseif found[2] then
  redis.call('HDEL', wallet, 'winnings')
end
redis.call('SADD', wallets, player_id)
for row = 19, #ARGV do redis.call('ZADD', index, 0, ARGV[row]) end
list()
if unranked == 'erased' then redis.call('HDEL', player, 'unranked') end
redis.call('ZREM', leaderboard, old_standing)
if unranked ~= 'guest' then redis.call('ZADD', leaderboard, 0, new_standing) end
if debit_follow_up ~= '' then redis.call('ZADD', follow_ups, due, debit_follow_up) end
if body ~= '' then redis.call('SET', idempotency_key, body, 'EX', 86400) end

-- The entry is written by now, so what follows must not fail it. `vingtun rebuild` mends a total.
if adjusted_day ~= '' then
  local taken, chips = amount:match('(-?)(%d+)')
  redis.pcall('HINCRBY', adjustment_totals, adjusted_day .. ' count', 1)
  redis.pcall('HINCRBY', adjustment_totals, adjusted_day .. (taken == '' and ' given' or ' taken'), chips)
end
-- Redis gives a new stream 4 KB to grow into, and many wallets never have a second entry. A copy
-- takes only the room that it needs.
if seq == '1' and redis.pcall('COPY', stream, scratch, 'REPLACE') == 1 then
  redis.pcall('RENAME', scratch, stream)
end
return {'written'}
