-- Counts a guest against a public key's limit. Gives 0, or else the time at which there is room.
-- A key's field holds a [time of the last guest, number of guests] for each day, oldest first.
-- A day's guests stop counting together, a whole window after the last of them.
local counts, request = KEYS[1], KEYS[2]
local key_id = ARGV[1]
local now, window, most = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local DAY = 86400000

if request and redis.call('EXISTS', request) == 1 then return 0 end

local days, total = {}, 0
local stored = cjson.decode(redis.call('HGET', counts, key_id) or '[]')
-- A field that holds a plain number has no dates, so it counts as empty.
for _, day in ipairs(type(stored) == 'table' and stored or {}) do
  if day[1] + window > now then
    table.insert(days, day)
    total = total + day[2]
  end
end
if total >= most then return days[1][1] + window end

local last = days[#days]
if last and math.floor(now / DAY) <= math.floor(last[1] / DAY) then
  days[#days] = {math.max(last[1], now), last[2] + 1}
else
  table.insert(days, {now, 1})
end
redis.call('HSET', counts, key_id, cjson.encode(days))
if request then redis.call('SET', request, 1, 'EX', 86400) end
return 0
