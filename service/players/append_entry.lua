-- The one way into a wallet's stream. It writes only if the wallet is as the caller read it, so
-- whatever the caller decided still holds. Every check comes before the first write.
local stream, wallet, wallets, leaderboard, follow_ups, idempotency_key, index, scratch = unpack(KEYS)
local player_id, expected, state, seq, entry, reference, amount = unpack(ARGV, 1, 7)
local old_standing, new_standing, follow_up, due, body = unpack(ARGV, 8, 12)

local first_body = body ~= '' and redis.call('GET', idempotency_key)
if first_body and first_body ~= body then return 'key_reused' end
if (redis.call('HGET', wallet, 'state') or '') ~= expected then return 'behind' end

redis.call('XADD', stream, seq, 'e', entry)
redis.call('HSET', wallet, 'state', state, reference, amount)
redis.call('SADD', wallets, player_id)
for row = 13, #ARGV do redis.call('ZADD', index, 0, ARGV[row]) end
redis.call('ZREM', leaderboard, old_standing)
redis.call('ZADD', leaderboard, 0, new_standing)
if follow_up ~= '' then redis.call('ZADD', follow_ups, due, follow_up) end
if body ~= '' then redis.call('SET', idempotency_key, body, 'EX', 86400) end

-- Redis gives a new stream 4 KB to grow into, and many wallets never have a second entry. A copy
-- takes only the room that it needs. The entry is written by now, so a refusal must not fail it.
if seq == '1' and redis.pcall('COPY', stream, scratch, 'REPLACE') == 1 then
  redis.pcall('RENAME', scratch, stream)
end
return 'written'
