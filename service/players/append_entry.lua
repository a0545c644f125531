-- The one way into a wallet's stream. It writes only if the wallet is as the caller read it, so
-- whatever the caller decided still holds. Every check comes before the first write.
local stream, wallet, wallets, leaderboard, follow_ups, idempotency_key = unpack(KEYS)
local player_id, expected, state, seq, entry, reference, amount = unpack(ARGV, 1, 7)
local old_standing, new_standing, follow_up, due, body = unpack(ARGV, 8, 12)

local first_body = body ~= '' and redis.call('GET', idempotency_key)
if first_body and first_body ~= body then return 'key_reused' end
if (redis.call('HGET', wallet, 'state') or '') ~= expected then return 'behind' end

redis.call('XADD', stream, seq, 'e', entry)
redis.call('HSET', wallet, 'state', state, reference, amount)
redis.call('SADD', wallets, player_id)
redis.call('ZREM', leaderboard, old_standing)
redis.call('ZADD', leaderboard, 0, new_standing)
if follow_up ~= '' then redis.call('ZADD', follow_ups, due, follow_up) end
if body ~= '' then redis.call('SET', idempotency_key, body, 'EX', 86400) end
return 'written'
