-- Frees a place, if the player still holds that very one.
local player_id, place, table_id, verdict, spent, stack, stack_seconds = unpack(ARGV)

local held = redis.call('HGET', places, player_id) == place
if held then
  redis.call('HDEL', places, player_id)
  if spent == '1' then redis.call('DEL', stack_key) end
  if stack ~= '' then redis.call('SET', stack_key, stack, 'EX', stack_seconds) end
end
local it = read(table_id)
if not it then return 0 end

if held then
  it.taken = it.taken - 1
  -- A table that was only looked at has had no visit.
  if verdict == 'unfit' or verdict == 'passed_over' then it.visits = it.visits - 1 end
  if stack ~= '' then it.parting_until = nil end
end
if verdict == 'retired' then it.retired = true end
write(table_id, it, verdict == 'unfit' and LAST or 0)
return 0
