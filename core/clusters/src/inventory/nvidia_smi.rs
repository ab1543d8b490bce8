//! `nvidia-smi --query-gpu=... --format=csv`: the cards of one machine, and nothing of its cores or memory.

use allot_base::prelude::*;
use allot_base::quantity;
use allot_model::gpu::{Capability, Catalogue, Vendor};

use super::listing::{Fault, Listing, Machine};
use super::table::{Table, split};

const NAME: [&str; 2] = ["name", "gpu_name"];
const QUERY: &str = "use `nvidia-smi --query-gpu=name,memory.total,compute_cap --format=csv`";

pub fn is_column(name: &str) -> bool {
    NAME.contains(&name) || ["index", "uuid", "memory.total", "compute_cap"].contains(&name)
}

/// With `noheader`, the columns are told by what the first row holds.
pub fn headless(text: &str, catalogue: &Catalogue) -> Option<Table> {
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let rows: Vec<(usize, Vec<String>)> = lines.map(|(number, line)| (number, split(line, ','))).collect();
    let column = |cell: &String| match cell.trim_end_matches("MiB").trim_end().parse::<f64>() {
        Ok(mib) if mib >= 1000.0 => "memory.total",
        Ok(_) if cell.len() <= 4 && cell.contains('.') => "compute_cap",
        Err(_) if catalogue.knows(cell) || (Vendor::named_in(cell).is_some() && !cell.contains([':', '|', '='])) => {
            "name"
        }
        _ => "",
    };
    let columns: Vec<String> = rows.first()?.1.iter().map(|cell| column(cell).into()).collect();
    let count = |name: &str| columns.iter().filter(|column| *column == name).count();
    // Of several sizes, nothing says which is the total.
    (count("name") == 1 && count("memory.total") <= 1).then_some(Table {
        columns,
        header_line: 0,
        is_aligned: false,
        rows,
    })
}

pub fn read(listing: &mut Listing, table: &Table) -> Result<(), Fault> {
    if table.position(&NAME).is_none() {
        return Err(Fault::new(table.header_line, "this `nvidia-smi` listing has no `name` column").help(QUERY));
    }
    let mut machine = Machine { count: 1, ..Machine::default() };
    for (line, cells) in &table.rows {
        let fault = |message: String| Fault::new(*line, message).help(QUERY);
        if cells.len() < table.columns.len() || cells.iter().skip(table.columns.len()).any(|cell| !cell.is_empty()) {
            return Err(fault(format!("this row has {} fields, not {}", cells.len(), table.columns.len())));
        }
        let name = table.cell(cells, &NAME).ok_or_else(|| fault("this row names no card".into()))?;
        let mib = table.cell(cells, &["memory.total"]).map(|cell| {
            let mib = quantity::size(cell, MIB).ok().map(|bytes| bytes / MIB).filter(|mib| *mib >= 256.0);
            mib.ok_or_else(|| fault(format!("`{cell}` is not a card's memory, such as `15360 MiB`")))
        });
        let compute = table.cell(cells, &["compute_cap"]).map(|cell| {
            Capability::parse(&cell.replace(',', "."))
                .ok_or_else(|| fault(format!("`{cell}` is not a compute capability")))
        });
        let mut cards = listing.card(Some(name), mib.transpose()?, compute.transpose()?);
        cards.vendor = (!listing.catalogue.knows(name)).then_some(Vendor::Nvidia);
        if table.cell(cells, &["mig.mode.current"]).is_some_and(|mode| mode.eq_ignore_ascii_case("enabled")) {
            let message = format!(
                "a {name} is left out: it is cut into MIG slices, which this listing does not show; list them by \
                 hand, as `nvidia-smi -L` names them"
            );
            listing.warn("gpu-left-out", message);
            cards.count = 0;
        }
        machine.add(cards);
    }
    if !table.rows.is_empty() {
        listing.machines.push(machine);
        listing
            .warn("host-size-unknown", "`nvidia-smi` tells nothing of the machine: add its `cores` and `mem`".into());
    }
    Ok(())
}

const MIB: f64 = 1_048_576.0;
