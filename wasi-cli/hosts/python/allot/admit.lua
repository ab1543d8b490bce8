-- Admits one job to all of its pools or to none. The server runs a script whole, so no two handlers can interleave.
-- KEYS: one hash for each pool. ARGV: the claims as JSON, in that order; the job's id; the ids of finished jobs.
local claims, job = cjson.decode(ARGV[1]), ARGV[2]
local resources = { "cores", "mem", "gpus" }

local function has_room(key, claim)
  local used, oversize_jobs = { 0, 0, 0 }, 0
  for _, entry in ipairs(redis.call("HVALS", key)) do
    local fields = { entry:match("^(.-)|(.-)|(.-)|(.*)$") }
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
  for released = 2, #ARGV do redis.call("HDEL", key, ARGV[released]) end
  redis.call("PERSIST", key) -- Earlier releases of TPV left ledgers with an expiry.
  admitted = admitted and has_room(key, claims[index])
end
if not admitted then return 0 end

for index, key in ipairs(KEYS) do
  local request, kind = claims[index].request, claims[index].oversize and "oversize" or "normal"
  redis.call("HSET", key, job, table.concat({ request.cores, request.mem, request.gpus, kind }, "|"))
end
return 1
