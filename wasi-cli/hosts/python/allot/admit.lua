-- Admits one job to all of its pools or to none. The server runs a script whole, so no two handlers can interleave.
-- KEYS: one hash for each pool. ARGV: the claims as JSON, in that order; the job's id; the ids of finished jobs.
-- A claim with `hold_seconds` expires, by the sorted set KEY:until. With `dry_run`, only what has expired is changed.
local claims, job = cjson.decode(ARGV[1]), ARGV[2]
local clock, is_dry_run = redis.call("TIME"), claims[1].dry_run
local now = clock[1] + clock[2] / 1e6
local resources = { "cores", "mem", "gpus" }

local function drop(key, id)
  redis.call("HDEL", key, id)
  redis.call("ZREM", key .. ":until", id)
end

local function has_room(key, claim)
  local used, oversize_jobs = { 0, 0, 0 }, 0
  local held = redis.call("HGETALL", key)
  for at = 1, #held, 2 do
    local fields = { (held[at] == job and "0|0|0|" or held[at + 1]):match("^(.-)|(.-)|(.-)|(.*)$") }
    if fields[4] == "oversize" then
      oversize_jobs = oversize_jobs + 1
    else
      for index = 1, #resources do used[index] = used[index] + tonumber(fields[index]) end
    end
  end
  if claim.oversize then
    return oversize_jobs < claim.max_oversize and not (claim.reserve_pool and math.max(unpack(used)) > 0)
  end
  for index, name in ipairs(resources) do
    local limit = claim.budget[name]
    if limit ~= cjson.null and used[index] + claim.request[name] > limit then return false end
  end
  return not (claim.reserve_pool and oversize_jobs > 0)
end

local admitted = true
for index, key in ipairs(KEYS) do
  for _, expired in ipairs(redis.call("ZRANGEBYSCORE", key .. ":until", "-inf", now)) do drop(key, expired) end
  for released = 2, is_dry_run and 0 or #ARGV do drop(key, ARGV[released]) end
  redis.call("PERSIST", key) -- Earlier releases of TPV left ledgers with an expiry.
  admitted = admitted and has_room(key, claims[index])
end
if is_dry_run or not admitted then return admitted and 1 or 0 end

for index, key in ipairs(KEYS) do
  local request, kind = claims[index].request, claims[index].oversize and "oversize" or "normal"
  redis.call("HSET", key, job, table.concat({ request.cores, request.mem, request.gpus, kind }, "|"))
  if claims[index].hold_seconds then redis.call("ZADD", key .. ":until", now + claims[index].hold_seconds, job) end
end
return 1
