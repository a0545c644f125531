-- Finds a player's place in a room, or reserves one. Given only two arguments, it only looks.
local places, tables, vacancies, follow_ups, idempotency_key = unpack(KEYS)
local player_id, body = unpack(ARGV, 1, 2)

local first = body ~= '' and redis.call('GET', idempotency_key)
if first then return {'repeated', first} end
local held = redis.call('HGET', places, player_id)
if held then return {'held', held} end
if #ARGV == 2 then return {'none'} end

local wanted, new_table_id, terms, edition, follow_up, due = unpack(ARGV, 3, 8)
local capacity, now, oldest, most_visits = tonumber(ARGV[9]), tonumber(ARGV[10]),
  tonumber(ARGV[11]), tonumber(ARGV[12])
local may_open = ARGV[13] == '1'
local passed_over = {}
for i = 14, #ARGV do passed_over[ARGV[i]] = true end

local function read(table_id)
  local text = redis.call('HGET', tables, table_id)
  return text and cjson.decode(text)
end

local function takes_joins(it)
  return it and not it.retired and it.edition == edition and it.opened_at >= oldest
    and it.visits < most_visits
end

local table_id, chosen
if wanted == 'any' then
  -- Fewest free seats first. A table that takes no more joins is dropped from the list.
  local rank = 0
  while not chosen do
    table_id = redis.call('ZRANGE', vacancies, rank, rank)[1]
    if not table_id then break end
    local it = read(table_id)
    if passed_over[table_id] then
      rank = rank + 1
    elseif takes_joins(it) then
      chosen = it
    else
      redis.call('ZREM', vacancies, table_id)
    end
  end
elseif wanted ~= 'new' and wanted ~= 'empty' then
  table_id, chosen = wanted, read(wanted)
  if not chosen then return {'no_such_table'} end
  if not takes_joins(chosen) then return {'table_closed'} end
  if chosen.taken >= chosen.capacity then return {'table_full'} end
end
if not chosen then
  if not may_open then return {'may_not_open'} end
  table_id = new_table_id
  chosen = {edition = edition, capacity = capacity, opened_at = now, matched = wanted ~= 'new',
            taken = 0, visits = 0}
end

local place = table_id .. ' ' .. terms
chosen.taken, chosen.visits = chosen.taken + 1, chosen.visits + 1
redis.call('HSET', tables, table_id, cjson.encode(chosen))
redis.call('HSET', places, player_id, place)
if chosen.matched and chosen.taken < chosen.capacity then
  redis.call('ZADD', vacancies, chosen.capacity - chosen.taken, table_id)
else
  redis.call('ZREM', vacancies, table_id)
end
redis.call('ZADD', follow_ups, due, follow_up)
if body ~= '' then redis.call('SET', idempotency_key, body .. ' new ' .. place, 'EX', 86400) end
return {'held', place}
