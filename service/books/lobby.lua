-- The newest places of each of a partition's listings, as of one moment. Read one by one, two
-- listings could both miss a table that was moving from one to the other.
local high, low, count = unpack(ARGV)
local places = {}
for _, listing in ipairs(KEYS) do
  for _, place in ipairs(redis.call('ZREVRANGEBYLEX', listing, high, low, 'LIMIT', 0, count)) do
    places[#places + 1] = place
  end
end
return places
