//! What every tool gets: the table of `allot query`.

use std::cmp::Ordering;

use allot_core::data::Data;
use allot_workspace::job::job_text;
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::choices::use_choice;
use crate::decision::{amount, headline};
use crate::engine::{Call, Lane, use_engine};
use crate::state::{Store, use_store};
use crate::widgets::{Field, answered, checkbox, count, prose};

const MOST_SHOWN: usize = 150;
const COLUMNS: [&str; 5] = ["Tool", "Destination", "Cores", "GiB", "GPUs"];

#[derive(Clone, PartialEq, Serialize)]
struct Options {
    without: Vec<String>,
}

#[derive(Deserialize)]
struct Table {
    rows: Vec<Row>,
    notes: Vec<String>,
}

#[derive(Deserialize)]
struct Row {
    tool: String,
    when: String,
    status: String,
    destination: Option<String>,
    cores: Data,
    mem: Data,
    gpus: Data,
    was: Option<String>,
    #[serde(default)]
    changed: bool,
    job: Data,
}

impl Row {
    /// A Tool Shed id ends in the tool's name and version.
    fn name(&self) -> &str {
        self.tool.rsplit('/').nth(1).filter(|_| self.tool.contains("/repos/")).unwrap_or(&self.tool)
    }

    fn place(&self) -> &str {
        self.destination.as_deref().unwrap_or_else(|| headline(&self.status))
    }

    fn amounts(&self) -> [&Data; 3] {
        [&self.cores, &self.mem, &self.gpus]
    }

    /// Names rise, and amounts fall.
    fn compare(&self, other: &Self, column: usize) -> Ordering {
        let number = |row: &Self| row.amounts()[column - 2].as_f64().unwrap_or(-1.0);
        match column {
            0 => self.name().cmp(other.name()),
            1 => self.place().cmp(other.place()),
            _ => number(other).total_cmp(&number(self)),
        }
    }
}

#[component]
pub fn Tools() -> Html {
    let (store, wanted) = (use_store(), use_choice::<String>("tool search"));
    let (order, drained) = (use_choice::<(usize, bool)>("tool order"), use_state(Vec::<String>::new));
    let call = store.file().map(|_| Call::method(store.rules(), "query", (Options { without: (*drained).clone() },)));
    let table = use_engine::<Table, _>(Lane::Panel, call);
    let rows = || table.value.iter().flat_map(|table| &table.rows);
    let mut destinations: Vec<&String> = rows().flat_map(|row| &row.destination).chain(&*drained).collect();
    destinations.sort();
    destinations.dedup();
    let switch = |id: &&String| {
        let (own, drained) = (String::clone(id), drained.clone());
        checkbox(
            String::clone(id),
            drained.contains(id),
            Callback::from(move |is_on: bool| {
                drained
                    .set(drained.iter().filter(|other| **other != own).chain(is_on.then_some(&own)).cloned().collect());
            }),
        )
    };
    let heading = |(column, title): (usize, &'static str)| {
        let (order, is_sorted) = (order.clone(), order.0 == column);
        let way = is_sorted.then_some(if (column < 2) != order.1 { "ascending" } else { "descending" });
        let onclick = move |_| order.set((column, is_sorted && !order.1));
        html!(<th scope="col" aria-sort={way}><button class="place" {onclick}>{title}</button></th>)
    };
    let draw = |table: &Table| {
        let words = wanted.to_lowercase();
        let has_words = |row: &&Row| {
            let text = format!("{} {} {}", row.tool, row.when, row.place()).to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        };
        let mut rows: Vec<&Row> = table.rows.iter().filter(has_words).collect();
        let (column, is_reversed) = *order;
        rows.sort_by(|one, other| {
            let by_column = if is_reversed { other.compare(one, column) } else { one.compare(other, column) };
            other.changed.cmp(&one.changed).then(by_column)
        });
        let moved = rows.iter().filter(|row| row.changed).count();
        html! {
            <>
                <p role="status">
                    {count(rows.len(), "row")}
                    if !drained.is_empty() { {format!("; the drain changes {moved}")} }
                    if rows.len() > MOST_SHOWN { {format!("; the first {MOST_SHOWN} are shown")} }
                </p>
                <table class="tool-table" aria-label="What each tool gets">
                    <thead><tr>{for COLUMNS.into_iter().enumerate().map(heading)}</tr></thead>
                    <tbody>{for rows.iter().take(MOST_SHOWN).map(|row| line(&store, row))}</tbody>
                </table>
                {for table.notes.iter().map(|note| html!(<p class="hint">{prose(&format!("Note: {note}."))}</p>))}
            </>
        }
    };
    let keep = wanted.setter();
    html! {
        <>
            if store.file().is_some() {
                <Field label="Search the tools" value={(*wanted).clone()} on_input={move |text| keep.set(text)} />
                <details><summary>{"Drain a destination"}</summary><div class="row wrap">{for destinations.iter().map(switch)}</div></details>
                {answered(&store, &table, draw)}
            }
            {source(&store)}
        </>
    }
}

fn line(store: &Store, row: &Row) -> Html {
    let job = row.job.clone();
    let onclick = store.on(move |state, _| state.replace_job(job_text(&job)));
    html! {
        <tr>
            <th scope="row">
                <button class="place" title={row.tool.clone()} {onclick}>{row.name()}</button>
                if !row.when.is_empty() { <p class="hint">{prose(&row.when)}</p> }
            </th>
            <td>{row.place()}{for row.was.iter().filter(|_| row.changed).map(|was| html!(<p class="hint">{"was "}{was}</p>))}</td>
            {for row.amounts().map(|value| html!(<td>{if *value == Data::Null { "–".into() } else { amount(value) }}</td>))}
        </tr>
    }
}

/// Says where the tools, and the host's answers, come from.
fn source(store: &Store) -> Html {
    let site = &store.workspace().site;
    html! {
        <>
            if site.tools_left_out > 0 {
                <p class="banner warn">{"The site's tools were too large to keep in this browser or in a link. Open the site again to have them."}</p>
            } else if site.tools.is_empty() {
                <p class="hint">{"Each entry's key stands for a tool. For the real ones and their forms, open the site's folder, or add their XML."}</p>
            } else {
                <div class="row wrap">
                    <p class="hint">{format!("The tools come from {}.", count(site.tools.len(), "file"))}</p>
                    <button class="small" onclick={store.on(|state, _| state.session.remove_tools())}>{"Remove them"}</button>
                </div>
            }
            if let Some(answers) = &site.answers { <p class="hint">{"For the live host, the site file answers "}<code>{&**answers}</code></p> }
        </>
    }
}
