-- The tables to which a waiting player might move, after whether even an empty one would be better.
local shut_in = KEYS[6]
local own_id, rules, most, millis = ARGV[1], cjson.decode(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
local own = read(own_id)
if not (own and own.matched) then return false end

local stranded, free = not takes_joins(own, rules), own.capacity - own.taken
if not stranded and free > 0 then
  -- It is fit to play again, if it was put last, or dropped while the room had other settings.
  if tonumber(redis.call('ZSCORE', vacancies, own_id)) ~= free then
    redis.call('ZADD', vacancies, free, own_id)
  end
elseif not stranded then
  -- Its other seats are out of play. If that is so at two tables, the second to ask makes room.
  local other_id = redis.call('GET', shut_in)
  stranded = other_id and other_id ~= own_id and takes_joins(read(other_id), rules)
  if not stranded then redis.call('SET', shut_in, own_id, 'PX', millis) end
end
return {stranded and 1 or 0, unpack(vacant(rules, {[own_id] = true}, most))}
