-- Finds a player's place in a room, or reserves one. Given only two arguments, it only looks.
local follow_ups, idempotency_key = KEYS[6], KEYS[7]
local player_id, body = unpack(ARGV, 1, 2)

local first = body ~= '' and redis.call('GET', idempotency_key)
if first then return {'repeated', first} end
local held = redis.call('HGET', places, player_id)
if held then return {'held', held} end
if #ARGV == 2 then return {'none'} end

local rules, asked = cjson.decode(ARGV[3]), cjson.decode(ARGV[4])
local wanted, table_id, chosen = asked.wanted
if wanted == 'any' or wanted == 'empty' then
  -- A stack is spent once, so it must still be the one that the buy-in was worked out from.
  if (redis.call('GET', stack_key) or '') ~= asked.stack then return {'stack_changed'} end
end
if wanted == 'any' then
  local passed_over = {}
  for _, each in ipairs(asked.passed_over) do passed_over[each] = true end
  -- A player who is moving goes to the table that awaits them, if it is among the first.
  for _, each in ipairs(vacant(rules, passed_over, asked.stack == '' and 1 or asked.most_looked_at)) do
    local it = read(each)
    if not chosen or it.awaits == player_id then table_id, chosen = each, it end
  end
elseif wanted ~= 'new' and wanted ~= 'empty' then
  table_id, chosen = wanted, read(wanted)
  if not chosen then return {'no_such_table'} end
  if not takes_joins(chosen, rules) then return {'table_closed'} end
  if chosen.taken >= chosen.capacity then return {'table_full'} end
end
if not chosen then
  if not asked.may_open then return {'may_not_open'} end
  table_id, chosen = asked.new_table_id, asked.new_listing
end

local place = table_id .. ' ' .. asked.terms
chosen.taken, chosen.visits = chosen.taken + 1, chosen.visits + 1
if chosen.awaits == player_id then chosen.awaits, chosen.awaits_until = nil, nil end
write(table_id, chosen)
redis.call('HSET', places, player_id, place)
redis.call('ZADD', follow_ups, ARGV[5], ARGV[6])
if body ~= '' then redis.call('SET', idempotency_key, body .. ' new ' .. place, 'EX', 86400) end
return {'held', place}
