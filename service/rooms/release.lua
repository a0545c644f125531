-- Frees a place, if the player still holds that very one.
local player_id, place, table_id, verdict, sat, moved, stack, stack_seconds, open_millis = unpack(ARGV)

local held = redis.call('HGET', places, player_id) == place
if held then
  redis.call('HDEL', places, player_id)
  if sat == '1' and moved == '1' then redis.call('DEL', stack_key) end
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
if held and sat == '1' and it.taken > 0 and it.matched then
  -- Only at these need a join search the log for the player's removal.
  redis.call('LREM', tables_left, 0, table_id)
  redis.call('LPUSH', tables_left, table_id)
  redis.call('LTRIM', tables_left, 0, 99)
  redis.call('PEXPIRE', tables_left, open_millis)
end
if verdict == 'retired' then it.retired = true end
write(table_id, it, verdict == 'unfit' and LAST or 0)
return 0
