-- A table's listing, if it takes joins.
local it = read(ARGV[1])
return takes_joins(it, cjson.decode(ARGV[2])) and cjson.encode(it)
