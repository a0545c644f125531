-- The tables to which a waiting player might move, after whether their own takes no more joins.
local own_id, rules, most = ARGV[1], cjson.decode(ARGV[2]), tonumber(ARGV[3])
local own = read(own_id)
if not (own and own.matched) then return false end

local stranded = not takes_joins(own, rules)
-- It is fit to play again, if it was put last, or dropped while the room had other settings.
if not stranded and own.taken < own.capacity then
  redis.call('ZADD', vacancies, own.capacity - own.taken, own_id)
end
return {stranded and 1 or 0, unpack(vacant(rules, {[own_id] = true}, most))}
