-- Agrees that a player leaves their table for another. While that lasts, nobody moves to the table
-- that is being left, nor from the one that awaits them. So of two who wait, exactly one moves.
local player_id, place, own_id, target_id = unpack(ARGV, 1, 4)
local rules, people, lasts_until = cjson.decode(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])

local function lasts(time) return time and time > rules.now end

local own = read(own_id)
if redis.call('HGET', places, player_id) ~= place or not own then return 0 end
-- More places than people means that someone is about to sit down.
if takes_joins(own, rules) and (lasts(own.awaits_until) or own.taken > people) then return 0 end

if target_id ~= '' then
  local target = read(target_id)
  if not takes_joins(target, rules) or lasts(target.parting_until) then return 0 end
  local coming = lasts(target.awaits_until) and target.awaits ~= player_id and 1 or 0
  if target.taken + coming >= target.capacity then return 0 end
  target.awaits, target.awaits_until = player_id, lasts_until
  write(target_id, target)
end
own.parting_until = lasts_until
write(own_id, own)
return 1
