-- Frees a place, if the player still holds that very one. A table with none taken is forgotten.
local places, tables, vacancies = unpack(KEYS)
local player_id, place, table_id, retire = unpack(ARGV)

local held = redis.call('HGET', places, player_id) == place
if held then redis.call('HDEL', places, player_id) end
local text = redis.call('HGET', tables, table_id)
if not text then return 0 end

local it = cjson.decode(text)
if held then it.taken = it.taken - 1 end
if retire == '1' then it.retired = true end
if it.taken > 0 then
  redis.call('HSET', tables, table_id, cjson.encode(it))
else
  redis.call('HDEL', tables, table_id)
end
if it.matched and not it.retired and it.taken > 0 and it.taken < it.capacity then
  redis.call('ZADD', vacancies, it.capacity - it.taken, table_id)
else
  redis.call('ZREM', vacancies, table_id)
end
return 0
