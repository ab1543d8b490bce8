-- Exports finished jobs from Galaxy's PostgreSQL database for `allot advise`. It only reads.
--
--   allot advise --galaxy-sql | psql -X -q -v days=90 galaxy | gzip > history.csv.gz
--
-- Peaks come from the `cgroup` metrics plugin (v1, or v2 from Linux 5.19) and allocations from `core`.

\set ON_ERROR_STOP on
\if :{?days}
\else
    \set days 90
\endif

COPY (
    SELECT
        job.tool_id AS tool,
        to_char(job.create_time, 'YYYY-MM-DD"T"HH24:MI:SS') AS submitted,
        inputs.bytes AS input_bytes,
        round(coalesce(metrics.peak, metrics.peak_with_swap)) AS peak_mem_bytes,
        round(coalesce(least(metrics.cgroup_limit, metrics.allocated), decided.mem * 1073741824)) AS requested_mem_bytes,
        round(metrics.runtime) AS runtime_seconds,
        round(coalesce(metrics.slots, decided.cores)) AS cores,
        round(metrics.cpu, 2) AS cpu_seconds,
        CASE
            -- One of its processes was killed, and the tool may not have noticed.
            WHEN job.state = 'ok' AND metrics.kills > 0 THEN 'signal'
            WHEN job.state = 'ok' THEN 'ok'
            WHEN metrics.kills > 0 OR job.info ~* 'out of memory|more memory than|insufficient memory' THEN 'oom'
            WHEN job.exit_code IN (9, 104) OR (job.exit_code NOT BETWEEN 0 AND 128 AND job.exit_code <> 255) THEN 'signal'
            ELSE 'error'
        END AS state,
        job.id AS galaxy_job_id
    FROM job
    CROSS JOIN LATERAL (
        SELECT
            max(metric_value) FILTER (WHERE metric_name IN ('memory.peak', 'memory.max_usage_in_bytes')) AS peak,
            max(metric_value) FILTER (WHERE metric_name = 'memory.memsw.max_usage_in_bytes') AS peak_with_swap,
            -- With no limit, cgroups v1 reports almost 2^63.
            max(metric_value) FILTER (
                WHERE metric_name IN ('memory.max', 'memory.limit_in_bytes') AND metric_value BETWEEN 1 AND 1e15
            ) AS cgroup_limit,
            max(metric_value * 1048576) FILTER (WHERE metric_name = 'galaxy_memory_mb' AND metric_value > 0) AS allocated,
            max(metric_value) FILTER (WHERE metric_name = 'runtime_seconds') AS runtime,
            max(metric_value) FILTER (WHERE metric_name = 'galaxy_slots') AS slots,
            max(CASE metric_name
                WHEN 'cpu.stat.usage_usec' THEN metric_value / 1e6
                WHEN 'cpuacct.usage' THEN metric_value / 1e9
            END) AS cpu,
            max(metric_value) FILTER (WHERE metric_name IN ('memory.events.oom_kill', 'memory.oom_control.oom_kill')) AS kills
        FROM job_metric_numeric
        WHERE job_id = job.id
    ) AS metrics
    -- The rules' `input_size`: each file once. `job_to_input_dataset.dataset_id` is not a dataset's id, despite its name.
    CROSS JOIN LATERAL (
        SELECT sum(dataset.file_size) AS bytes
        FROM dataset
        WHERE dataset.id IN (
            SELECT item.dataset_id
            FROM job_to_input_dataset AS input
            JOIN history_dataset_association AS item ON item.id = input.dataset_id
            WHERE input.job_id = job.id
        )
    ) AS inputs
    -- Some sites record what the rules decided among the destination's parameters, which are JSON kept as bytes.
    CROSS JOIN LATERAL (
        SELECT
            substring(encode(job.destination_params, 'escape') FROM '"tpv_mem": *"?([0-9]+\.?[0-9]*)')::numeric AS mem,
            substring(encode(job.destination_params, 'escape') FROM '"tpv_cores": *"?([0-9]+\.?[0-9]*)')::numeric AS cores
    ) AS decided
    WHERE job.state IN ('ok', 'error', 'failed')
        AND job.create_time >= (now() AT TIME ZONE 'UTC') - make_interval(days => :days)
    ORDER BY job.id
) TO STDOUT WITH (FORMAT csv, HEADER);
