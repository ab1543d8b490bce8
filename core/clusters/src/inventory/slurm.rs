//! Slurm's listings: `scontrol show nodes`, and `sinfo` as a table or as JSON.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{ModelName, QueueLimits, distinct};

use super::listing::{Cards, Fault, Listing, Machine, amount_of};
use super::partitions::{Limits, count};
use super::table::{Table, is_nothing, split};

const HOSTS: [&str; 3] = ["nodelist", "hostnames", "node_addr"];
const FEATURES: [&str; 3] = ["avail_features", "features", "active_features"];
const FULL_LISTING: &str = "use `scontrol show nodes`, or `sinfo -N -o '%N|%P|%c|%m|%G|%f|%l'`";
const WITH_LIMITS: &str = "use `sinfo -N -o '%N|%P|%c|%m|%G|%f|%l'`";

/// One line of any listing, still as text.
#[derive(Default)]
struct Row<'a> {
    hosts: &'a str,
    cores: Option<&'a str>,
    mebibytes: Option<&'a str>,
    gres: Option<&'a str>,
    features: Option<&'a str>,
    partitions: Option<&'a str>,
    limits: Limits<'a>,
    /// `up`, if the partitions take jobs.
    availability: Option<&'a str>,
    state: Option<&'a str>,
}

/// What `scontrol show partitions` prints may come before or after the nodes.
pub fn read_scontrol(listing: &mut Listing, text: &str) -> Result<(), Fault> {
    let mut records: Vec<(usize, Vec<(&str, &str)>)> = Vec::new();
    for (number, line) in text.lines().enumerate() {
        // These hold free text, to the end of the line.
        let line =
            ["Reason=", "Comment=", "Extra="].iter().fold(line, |line, key| line.split(key).next().unwrap_or(line));
        for (key, value) in line.split_whitespace().filter_map(|word| word.split_once('=')) {
            if key == "NodeName" || key == "PartitionName" {
                records.push((number, Vec::new()));
            }
            records.last_mut().into_iter().for_each(|(_, fields)| fields.push((key, value)));
        }
    }
    let mut known = KnownHosts::default();
    for (line, fields) in &records {
        let get = |key| field(fields, key);
        let Some(name) = get("PartitionName") else { continue };
        let limits = Limits { time: get("MaxTime"), cores: get("MaxCPUsPerNode"), mebibytes: get("MaxMemPerNode") };
        known.partitions.push(limits.read(name).map_err(|message| Fault::new(*line, message))?);
        warn_if_closed(listing, name, get("State"));
    }
    for (line, fields) in records.iter().filter(|(_, fields)| field(fields, "PartitionName").is_none()) {
        let get = |key| field(fields, key);
        let row = Row {
            hosts: get("NodeName").unwrap_or_default(),
            cores: get("CPUEfctv").or(get("CPUTot")).or(get("CPUs")),
            mebibytes: get("RealMemory"),
            gres: get("Gres"),
            features: get("AvailableFeatures").or(get("Features")),
            partitions: get("Partitions"),
            state: get("State"),
            ..Row::default()
        };
        if row.cores.is_none() || row.mebibytes.is_none() {
            return Err(Fault::new(
                *line,
                format!("node `{}` has no `CPUTot` or `RealMemory`: is the listing cut short?", row.hosts),
            ));
        }
        // Jobs cannot have what is set aside for the system.
        let reserved = get("MemSpecLimit").and_then(|mib| mib.parse().ok()).unwrap_or(0.0);
        add(listing, &mut known, &row, reserved).map_err(|message| Fault::new(*line, message))?;
    }
    if known.partitions.is_empty() {
        warn_of_unknown_limits(listing, "add the output of `scontrol show partitions` to it");
    }
    Ok(())
}

fn field<'a>(fields: &[(&str, &'a str)], key: &str) -> Option<&'a str> {
    fields.iter().find(|(name, value)| *name == key && !is_nothing(value)).map(|(_, value)| *value)
}

/// Partitions that share nodes mostly differ in their time limits.
fn warn_of_unknown_limits(listing: &mut Listing, remedy: &str) {
    if listing.machines.iter().any(|machine| machine.queues.len() > 1) {
        let message = format!("some nodes are in several partitions, whose time limits the listing lacks: {remedy}");
        listing.warn("queue-limits-unknown", message);
    }
}

fn warn_if_closed(listing: &mut Listing, partition: &str, state: Option<&str>) {
    if let Some(state) = state.map(str::to_lowercase).filter(|state| state != "up") {
        listing.warn("queue-unavailable", format!("partition `{partition}` is counted, though its state is {state}"));
    }
}

pub fn is_column(name: &str) -> bool {
    HOSTS.contains(&name) || ["partition", "cpus", "memory", "gres", "timelimit", "avail_features"].contains(&name)
}

/// What `sinfo -h` prints with the format that the docs give.
pub fn headless(text: &str) -> Option<Table> {
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let rows: Vec<(usize, Vec<String>)> = lines.map(|(number, line)| (number, split(line, '|'))).collect();
    let is_count = |cell: &String| count(cell).is_some();
    let is_row = |cells: &[String]| (5..=8).contains(&cells.len()) && cells[2..4].iter().all(is_count);
    let columns = ["nodelist", "partition", "cpus", "memory", "gres", "features", "timelimit", "state"];
    let columns = columns.iter().take(rows.first()?.1.len()).copied().map(String::from).collect();
    rows.iter().all(|(_, cells)| is_row(cells)).then_some(Table { columns, header_line: 0, is_aligned: false, rows })
}

pub fn read_sinfo(listing: &mut Listing, table: &Table) -> Result<(), Fault> {
    // `sinfo -O` cuts a field at 20 characters, without a word.
    let gres = |cells| table.cell(cells, &["gres"]);
    let is_cut = |gres: &str| gres.ends_with([',', ':']) || gres.matches('(').count() != gres.matches(')').count();
    if let Some((line, cells)) = table
        .rows
        .iter()
        .find(|(_, cells)| gres(cells).is_some_and(|gres| is_cut(gres) || (table.is_aligned && gres.len() == 20)))
    {
        let message = format!("the GRES list `{}` looks cut short", gres(cells).unwrap_or_default());
        return Err(Fault::new(*line, message).help(FULL_LISTING));
    }
    let required = [("NODELIST", &HOSTS[..]), ("CPUS", &["cpus", "cpus(a/i/o/t)"]), ("MEMORY", &["memory"])];
    let missing: Vec<&str> =
        required.iter().filter(|(_, names)| table.position(names).is_none()).map(|(title, _)| *title).collect();
    if !missing.is_empty() {
        let message = format!("this `sinfo` listing has no {} column", missing.join(" or "));
        return Err(Fault::new(table.header_line, message).help(FULL_LISTING));
    }
    if table.position(&["gres"]).is_none() {
        listing.warn("no-gres-column", format!("the listing has no GRES column, so it shows no GPUs: {FULL_LISTING}"));
    }
    let mut known = KnownHosts::default();
    for (line, cells) in &table.rows {
        let is_overfull = cells.iter().skip(table.columns.len()).any(|cell| !cell.is_empty());
        if cells.len() < table.columns.len() || (is_overfull && table.position(&["reason"]).is_none()) {
            let message = format!("this row has {} fields, and the header has {}", cells.len(), table.columns.len());
            return Err(Fault::new(*line, message).help(FULL_LISTING));
        }
        let row = Row {
            hosts: table.cell(cells, &HOSTS).unwrap_or_default(),
            cores: table.cell(cells, required[1].1).and_then(|cell| cell.rsplit('/').next()),
            mebibytes: table.cell(cells, &["memory"]),
            gres: gres(cells),
            features: table.cell(cells, &FEATURES),
            partitions: table.cell(cells, &["partition"]),
            limits: Limits {
                time: table.cell(cells, &["timelimit"]),
                cores: table.cell(cells, &["max_cpus_per_node"]),
                mebibytes: None,
            },
            availability: table.cell(cells, &["avail"]),
            state: table.cell(cells, &["state"]),
        };
        add(listing, &mut known, &row, 0.0).map_err(|message| Fault::new(*line, message))?;
    }
    if table.position(&["timelimit"]).is_none() {
        warn_of_unknown_limits(listing, WITH_LIMITS);
    }
    Ok(())
}

/// `nodes` holds one record a node. From Slurm 23.02, `sinfo` holds one for each group of like nodes in a partition.
pub fn read_json(listing: &mut Listing, data: &Data) -> Result<(), String> {
    let mut known = KnownHosts::default();
    for record in data.get("nodes").or(data.get("sinfo")).and_then(Data::as_list).unwrap_or_default() {
        let get = |paths: &[&str]| paths.iter().find_map(|path| joined(path.split('.').try_fold(record, Data::get)?));
        let hosts = get(&["name", "nodes.nodes"]).ok_or("a node in the listing has no name")?;
        let (cores, mebibytes) =
            (get(&["effective_cpus", "cpus", "cpus.minimum"]), get(&["real_memory", "memory.minimum"]));
        let (gres, features) = (get(&["gres", "gres.total"]), get(&["features", "features.total"]));
        let (partitions, state) = (get(&["partitions", "partition.name"]), get(&["state", "node.state"]));
        let (minutes, most_cores) = (maximum(record, "time"), maximum(record, "cpus_per_node"));
        let (time, most_cores) = (minutes.map(|minutes| format!("{minutes}:00")), most_cores.map(|it| it.to_string()));
        let row = Row {
            hosts: &hosts,
            cores: cores.as_deref(),
            mebibytes: mebibytes.as_deref(),
            gres: gres.as_deref(),
            features: features.as_deref(),
            partitions: partitions.as_deref(),
            limits: Limits { time: time.as_deref(), cores: most_cores.as_deref(), mebibytes: None },
            availability: None,
            state: state.as_deref(),
        };
        add(listing, &mut known, &row, record.get("specialized_memory").and_then(amount_of).unwrap_or(0.0))?;
    }
    if data.get("nodes").is_some() {
        warn_of_unknown_limits(listing, WITH_LIMITS);
    }
    Ok(())
}

/// A limit of a record's partition. Slurm writes it as `{set, infinite, number}`, or as a number that is huge for none.
fn maximum(record: &Data, name: &str) -> Option<u64> {
    let limit = record.get("partition")?.get("maximums")?.get(name)?;
    let is_none = limit.get("infinite") == Some(&Data::Bool(true)) || limit.get("set") == Some(&Data::Bool(false));
    let number = amount_of(limit.get("number").unwrap_or(limit))?;
    (!is_none && number > 0.0 && number < 4e9).then_some(number as u64)
}

/// A value as the text listings would show it.
fn joined(data: &Data) -> Option<String> {
    match data {
        Data::Str(text) => Some(text.to_string()),
        Data::Int(_) | Data::Float(_) => Some(data.to_string()),
        Data::List(items) => Some(items.iter().filter_map(Data::as_str).collect::<Vec<_>>().join(",")),
        _ => None,
    }
    .filter(|text| !is_nothing(text))
}

#[derive(Default)]
struct KnownHosts {
    /// Each host's place in the listing's machines. `sinfo` shows a node once for each of its partitions.
    hosts: OrderedMap<Str, usize>,
    /// Those that the listing describes apart from its nodes.
    partitions: Vec<QueueLimits>,
}

fn add(listing: &mut Listing, known: &mut KnownHosts, row: &Row, reserved: f64) -> Result<(), String> {
    let amount = |what: &str, text: Option<&str>| {
        let text = text.unwrap_or_default();
        let amount = count(text).map(|count| count as f64);
        amount.ok_or_else(|| format!("the {what} of `{}` must be a whole number, not `{text}`", row.hosts))
    };
    let list = |text: Option<&str>| -> Vec<Str> {
        distinct(items(text.unwrap_or_default()).map(|item| item.trim_end_matches('*').into()))
    };
    // A partition with no nodes, or a spreadsheet's sum.
    if row.hosts.is_empty() || (row.hosts.eq_ignore_ascii_case("total") && row.partitions.is_none()) {
        return Ok(());
    }
    // Slurm never shortens memory, so a letter there is a unit that someone added.
    if let Some(text) = row.mebibytes.filter(|text| text.contains(char::is_alphabetic)) {
        return Err(format!("the memory of `{}` must be a whole number of MiB, not `{text}`", row.hosts));
    }
    let mut queues = Vec::new();
    for queue in list(row.partitions) {
        let described = known.partitions.iter().find(|limits| limits.queue == queue).cloned();
        queues.push(described.map_or_else(|| row.limits.read(&queue), Ok)?);
        warn_if_closed(listing, &queue, row.availability);
    }
    let mut machine = Machine {
        count: 1,
        keeps_hosts: true,
        cores: Some(amount("cores", row.cores)?),
        mem: Some((amount("memory", row.mebibytes)? - reserved).max(0.0) / 1024.0),
        max_walltime: if queues.is_empty() { row.limits.read("")?.max_walltime } else { None },
        queues,
        features: list(row.features),
        ..Machine::default()
    };
    add_gres(listing, &mut machine, row.gres.unwrap_or_default())?;
    let state = row.state.unwrap_or_default().to_lowercase();
    if ["down", "drain", "drng", "fail", "futr", "future"]
        .iter()
        .any(|word| state.replace("powered_down", "").contains(word))
    {
        listing.warn("node-unavailable", format!("`{}` is counted, though its state is {state}", row.hosts));
    }
    for host in expand(row.hosts)? {
        match known.hosts.get(&host).and_then(|index| listing.machines.get_mut(*index)) {
            Some(earlier) => {
                let is_new = |new: &&QueueLimits| earlier.queues.iter().all(|known| known.queue != new.queue);
                let new: Vec<QueueLimits> = machine.queues.iter().filter(is_new).cloned().collect();
                earlier.queues.extend(new);
                earlier.max_walltime =
                    earlier.max_walltime.zip(machine.max_walltime).map(|(own, other)| own.max(other));
            }
            None if known.hosts.len() >= MOST_HOSTS => {
                return Err(format!("the listing names more than {MOST_HOSTS} hosts"));
            }
            None => {
                known.hosts.insert(host.clone(), listing.machines.len());
                listing.machines.push(Machine { hosts: vec![host], ..machine.clone() });
            }
        }
    }
    Ok(())
}

/// `gpu:a100:2(S:0,1),gpu:t4:2,shard:16`.
fn add_gres(listing: &mut Listing, machine: &mut Machine, gres: &str) -> Result<(), String> {
    let mut shards = Vec::new();
    for item in items(gres) {
        let bare = item.split('(').next().unwrap_or_default();
        let mut parts: Vec<&str> = bare.split(':').filter(|part| *part != "no_consume").collect();
        let kind = parts.remove(0).trim_start_matches("gres/").to_lowercase();
        let count = parts.pop_if(|last| count(last).is_some()).and_then(count).unwrap_or(1);
        match (kind.as_str(), &parts[..]) {
            ("gpu", [] | [_]) => machine.add(typed_cards(listing, parts.first().copied(), count, &machine.features)),
            ("shard", [] | [_]) => shards.push((parts.first().copied(), count)),
            ("gpu" | "shard", _) => return Err(format!("`{item}` is not a GRES such as `gpu:a100:2`")),
            _ => {}
        }
    }
    for (of_type, count) in shards {
        let is_shared = |cards: &Cards| of_type.is_none() || cards.site_type.as_deref() == of_type;
        let total: u64 = machine.cards.iter().filter(|cards| is_shared(cards)).map(|cards| cards.count).sum();
        machine
            .cards
            .iter_mut()
            .filter(|cards| is_shared(cards))
            .for_each(|cards| cards.shares = count.checked_div(total));
    }
    Ok(())
}

/// Slurm does not list what a card is, so that is told from its type and the node's features.
fn typed_cards(listing: &mut Listing, site_type: Option<&str>, count: u64, features: &[Str]) -> Cards {
    let catalogue = listing.catalogue;
    let is_model = |name: &ModelName| catalogue.family(name).is_some();
    let featured: Vec<ModelName> = features.iter().map(|feature| catalogue.name(feature)).filter(is_model).collect();
    let name = site_type.map(|text| catalogue.name(text)).filter(is_model).or_else(|| {
        let first = featured.first().filter(|first| featured.iter().all(|other| other.same_model(first)))?;
        Some(ModelName { slice: site_type.and_then(|text| catalogue.name(text).slice), ..first.clone() })
    });
    let cards = Cards { count, site_type: site_type.map(Str::from), ..Cards::default() };
    let Some(mut name) = name else { return cards };
    if let Some(text) = site_type.filter(|text| is_called_slice(text) && name.slice.is_none()) {
        // The smallest profile has an eighth of the card's memory.
        let own = catalogue.name(text).mem.filter(|mem| Some(*mem) < listing.least_mem(&name));
        let mem = own.or(listing.least_mem(&name).map(|whole| libm::ceil(whole / 8.0))).unwrap_or(1.0);
        name.slice = Some(format!("1g.{mem}gb").into());
        let message = format!(
            "the type `{text}` does not tell its MIG profile, so 1g.{mem}gb is assumed: correct `gpu_model` and `gpu_mem`"
        );
        listing.warn("gpu-may-be-part", message);
    }
    let sizes = distinct(catalogue.variants(&name).iter().filter_map(|model| model.mem));
    // A feature such as `vram32` or `a100_80gb`, but not `mem32gb`, which is about the host.
    let hinted = features.iter().find_map(|feature| {
        let feature = feature.to_lowercase();
        let digits = ["vram", "gpumem", "gpu_mem", "gpu"].iter().find_map(|prefix| feature.strip_prefix(prefix));
        let size = digits.and_then(|digits| digits.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok());
        let of_model =
            Some(catalogue.name(&feature)).filter(|other| other.same_model(&name)).and_then(|other| other.mem);
        of_model.or(size).filter(|size| sizes.contains(size))
    });
    let only = if let [only] = sizes[..] { Some(only) } else { None };
    let everyday = catalogue.names().into_iter().find(|everyday| catalogue.name(everyday).same_model(&name));
    let model =
        everyday.map(|model| name.slice.iter().fold(model.into(), |model, slice| format!("{model} MIG {slice}")));
    Cards { model: model.map(Str::from), mem: name.slice_mem().or(name.mem).or(only).or(hinted), ..cards }
}

fn is_called_slice(site_type: &str) -> bool {
    site_type
        .split(|letter: char| !letter.is_alphabetic())
        .any(|word| ["mig", "slice"].contains(&&*word.to_lowercase()))
}

/// Splits at the commas outside brackets.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0u32;
    let parts = list.split(move |character| {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    });
    parts.map(str::trim).filter(|item| !item.is_empty())
}

const MOST_HOSTS: usize = 200_000;

/// The names in a list such as `cpu1,rack[1-2]n[01-03,07]`.
fn expand(list: &str) -> Result<Vec<Str>, String> {
    let fault = || format!("`{list}` is not a list of at most {MOST_HOSTS} hosts");
    let mut all = Vec::new();
    for item in items(list) {
        let (mut names, mut rest) = (vec![String::new()], item);
        while let Some((fixed, opened)) = rest.split_once('[') {
            let (ranges, after) = opened.split_once(']').ok_or_else(fault)?;
            let mut longer = Vec::new();
            for range in ranges.split(',') {
                let (low, high) = range.split_once('-').unwrap_or((range, range));
                let (first, last) = low.parse::<u32>().ok().zip(high.parse::<u32>().ok()).ok_or_else(fault)?;
                for number in first..=last {
                    longer.extend(
                        names.iter().map(|name| format!("{name}{fixed}{number:0width$}", width = low.len().min(20))),
                    );
                    if all.len() + longer.len() > MOST_HOSTS {
                        return Err(fault());
                    }
                }
            }
            (names, rest) = (longer, after);
        }
        all.extend(names.into_iter().map(|name| Str::from(name + rest)));
    }
    Ok(all)
}

/// Writes runs of numbered hosts as ranges.
pub fn ranges(hosts: &[Str]) -> Vec<Str> {
    let mut runs: Vec<(&str, &str, &str)> = Vec::new();
    for host in hosts {
        let (stem, digits) = host.split_at(host.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let follows = |first: &str, last: &str| {
            last.parse::<u32>()
                .is_ok_and(|last| format!("{:0width$}", u64::from(last) + 1, width = first.len().min(20)) == digits)
        };
        match runs.last_mut() {
            Some((run_stem, first, last)) if *run_stem == stem && follows(first, last) => *last = digits,
            _ => runs.push((stem, digits, digits)),
        }
    }
    let written =
        |(stem, first, last)| if first == last { format!("{stem}{first}") } else { format!("{stem}[{first}-{last}]") };
    runs.into_iter().map(|run| written(run).into()).collect()
}
