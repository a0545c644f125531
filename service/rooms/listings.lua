-- What the room's scripts share. Each begins with this text, and takes these keys first.
local places, tables, vacancies, stack_key, tables_left = unpack(KEYS, 1, 5)
-- Added to a table's count of free seats, it puts the table behind all that are fit to play.
local LAST = 100

local function read(table_id)
  local text = redis.call('HGET', tables, table_id)
  return text and cjson.decode(text)
end

-- Stores a table's listing, and keeps `vacancies` in step. A table with no place taken is forgotten.
local function write(table_id, it, penalty)
  if it.taken > 0 then
    redis.call('HSET', tables, table_id, cjson.encode(it))
  else
    redis.call('HDEL', tables, table_id)
  end
  if it.matched and not it.retired and it.taken > 0 and it.taken < it.capacity then
    redis.call('ZADD', vacancies, it.capacity - it.taken + (penalty or 0), table_id)
  else
    redis.call('ZREM', vacancies, table_id)
  end
end

-- `rules` has the room's `edition`, the time `now`, and the limits `oldest` and `most_visits`.
local function takes_joins(it, rules)
  return it and not it.retired and it.edition == rules.edition and it.opened_at >= rules.oldest
    and it.visits < rules.most_visits
end

-- Up to `most` tables to match, fewest free seats first. One that takes no more joins is dropped.
local function vacant(rules, passed_over, most)
  local found, rank = {}, 0
  while #found < most do
    local table_id = redis.call('ZRANGE', vacancies, rank, rank)[1]
    if not table_id then break end
    if takes_joins(read(table_id), rules) then
      if not passed_over[table_id] then found[#found + 1] = table_id end
      rank = rank + 1
    else
      redis.call('ZREM', vacancies, table_id)
    end
  end
  return found
end

