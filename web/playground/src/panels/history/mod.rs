//! Right-sizing from a job history, which stays in the browser: it is neither saved nor put in a link.

mod plot;
mod queue;

use std::rc::Rc;

use allot_core::quantity::{self, format_amount};
use allot_workspace::{Document, File, Files, HeldFile, Id, Kind, Workspace};
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use self::plot::{Dot, plot};
use crate::choices::use_choice;
use crate::engine::{Call, Lane, use_engine};
use crate::job::first_click;
use crate::page;
use crate::state::{State, Store, use_store};
use crate::widgets::{Field, answered, button, checkbox, count, icon_button, prose, tab};

const EXAMPLE_RULES: &str = include_str!("../../../../../docs/samples/advise/rules.yml");
const EXAMPLE_HISTORY: &str = include_str!("../../../../../docs/samples/advise/history.csv");
const EXAMPLE_JOB: &str = "tool: toolshed.g2.bx.psu.edu/repos/devteam/bwa/bwa_mem/0.7.19\ninputs:\n  - size: 4 GiB\n";
const DOTS: u32 = 300;
const ROWS_AT_FIRST: usize = 12;

/// Adds the files that the page has been given, as JSON, and opens the panel. A name that is known is replaced.
pub fn receive(state: &mut State, files: String) {
    let files: Vec<HeldFile> = serde_json::from_str(&files).unwrap_or_default();
    state.session.add_histories(&files);
    if !page::is_busy() {
        state.pane = crate::state::Pane::Decision;
    }
    state.panel = "History";
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    rules: Files,
    variables: Rc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    floor: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    margin: Option<f64>,
    include: Vec<String>,
    dots: u32,
    replace_expressions: bool,
}

#[derive(Deserialize)]
struct Advice {
    report: Report,
    summary: Vec<String>,
    failures: Vec<String>,
    caveats: Vec<String>,
    markdown: Rc<str>,
    rules: Rc<str>,
    edits: Option<Edits>,
}

#[derive(Deserialize)]
struct Report {
    tools: Vec<Tool>,
}

#[derive(Deserialize)]
struct Tool {
    tool: String,
    label: String,
    pattern: Rc<str>,
    jobs: usize,
    action: String,
    reason: String,
    mem_now: Option<f64>,
    mem: Option<f64>,
    cores: Option<f64>,
    gpu_mem: Option<f64>,
    walltime: Option<f64>,
    remarks: Vec<String>,
    notes: Vec<String>,
    #[serde(default)]
    dots: Vec<Dot>,
}

#[derive(Clone, Deserialize)]
struct Edits {
    files: Vec<File>,
    written: Vec<String>,
    unwritten: Vec<Unwritten>,
}

#[derive(Clone, Deserialize)]
struct Unwritten {
    tool: String,
    reason: String,
    is_expression: bool,
}

#[component]
pub fn History() -> Html {
    let store = use_store();
    let chosen = use_state(|| None::<bool>);
    let is_queue =
        chosen.unwrap_or_else(|| store.work().histories.iter().any(|held| *held.name == *queue::EXAMPLE_NAME));
    let view = |title, shown: bool| {
        let choose = chosen.setter();
        tab(is_queue == shown, (move |_| choose.set(Some(shown))).into(), title)
    };
    html! {
        <div class="history stack">
            if store.work().histories.is_empty() { {invitation(&store)} } else {
                <div class="tabs" role="tablist" aria-label="History view">{view("Sizes", false)}{view("Queue", true)}</div>
                if is_queue { <queue::Queue /> } else { <Advised /> }
            }
        </div>
    }
}

fn invitation(store: &Store) -> Html {
    let try_example = store.on(|state, _| {
        let files = [Document::new(Kind::Rules, "rules.yml", EXAMPLE_RULES)].into();
        let number = page::hold_history("example.csv", EXAMPLE_HISTORY);
        let history = HeldFile { number, name: "example.csv".into(), made_up: true };
        state.offer_example(
            "the example",
            &Workspace { files, job: EXAMPLE_JOB.into(), ..Workspace::default() },
            Some(history),
        );
    });
    html! {
        <div class="drop stack">
            <h2>{"Size your tools, and see the queue, from the jobs that have run"}</h2>
            <p class="hint">{prose("Drop a history here: CSV, Galaxy's tables, `sacct -P`, a Nextflow trace, \
                Snakemake benchmarks or `condor_history`, gzip too. It never leaves this browser.")}</p>
            <div class="row wrap">
                {button("upload", "Choose a history", Callback::from(|_| page::pick_history()))}
                {button("play", "Try an example", try_example)}
                {button("play", "Try a busy queue", store.on(|state, _| queue::open_example(state)))}
            </div>
        </div>
    }
}

#[component]
fn Advised() -> Html {
    let store = use_store();
    let (floor, margin, unnamed) =
        (use_choice::<String>("floor"), use_choice::<String>("margin"), use_choice::<String>("unnamed"));
    let (wants_rules, replaces) = (use_choice::<Option<(Id, bool)>>("uses rules"), use_choice::<bool>("replaces"));
    let (chosen, shows_all) = (use_state(|| None::<Rc<str>>), use_state(|| false));
    let (included, top) = (use_choice::<String>("included"), use_node_ref());
    // Made-up rules are no baseline for real jobs.
    let (work, histories) = (store.work().id, store.work().histories.clone());
    let go_together = !store.work().has_made_up_rules() || histories.iter().all(|held| held.made_up);
    let uses_rules =
        wants_rules.filter(|(of, _)| *of == work).map_or(go_together, |(_, on)| on) && store.file().is_some();
    let (given_floor, given_margin) = (quantity::gib(&floor).ok(), margin.trim().trim_end_matches('%').parse().ok());
    let options = Options {
        rules: if uses_rules { store.rules().files } else { Files::default() },
        variables: store.rules().variables,
        floor: given_floor,
        margin: given_margin.filter(|margin: &f64| margin.is_finite()),
        include: included.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect(),
        dots: DOTS,
        replace_expressions: *replaces,
    };
    let unread = [(&floor, options.floor), (&margin, options.margin)]
        .into_iter()
        .find(|(text, read)| read.is_none() && !text.trim().is_empty());
    let call = Call::function("adviseOnHeld", (histories.clone(), unnamed.trim().to_owned(), options));
    let answer = use_engine::<Advice, _>(Lane::History, Some(call));
    let lacks_names = answer.failure.as_ref().is_some_and(|failure| failure.message.contains("--unnamed"));
    let mut tools = answer.value.iter().flat_map(|advice| &advice.report.tools);
    let has_common_names = tools.any(|tool| tool.reason.contains("--include"));
    // The plot is above the table, and may have scrolled away.
    let (choose, plot_top) = (chosen.setter(), top.clone());
    let choose = Callback::from(move |pattern| {
        choose.set(Some(pattern));
        plot_top.cast::<web_sys::Element>().inspect(|top| top.scroll_into_view());
    });
    let is_current = answer.current().is_some();

    let file = |held: &HeldFile| {
        let number = held.number;
        let remove = store.on(move |state, _| state.session.remove_history(number));
        html!(<span class="held"><code>{&*held.name}</code>{icon_button("close", format!("Remove {}", held.name), remove)}</span>)
    };
    let field = |label: &'static str, text: &UseStateHandle<String>, placeholder: &'static str| {
        let setter = text.setter();
        html!(<Field {label} value={(**text).clone()} {placeholder} on_input={move |text| setter.set(text)} />)
    };
    let draw = |advice: &Advice| {
        let tools = &advice.report.tools;
        let shown = tools.iter().find(|tool| Some(&tool.pattern) == chosen.as_ref()).or(tools.first());
        let most = if *shows_all { tools.len() } else { ROWS_AT_FIRST };
        let (show_all, replaces) = (shows_all.setter(), replaces.clone());
        let unwritten = || advice.edits.iter().flat_map(|edits| &edits.unwritten);
        html! {
            <>
                <div class="chosen" ref={top.clone()}>{for shown.map(details)}</div>
                {actions(&store, advice, is_current, chosen.setter(), shown.map(|tool| tool.pattern.clone()))}
                {for unwritten().map(|it| html!(<p class="banner warn">{prose(&format!("Not for {}: {}.", it.tool, it.reason))}</p>))}
                if unwritten().any(|it| !it.is_expression) { {in_a_file_of_its_own(&store, advice, is_current)} }
                if *replaces || unwritten().any(|it| it.is_expression) {
                    {checkbox("Replace tools' own expressions", *replaces, Callback::from(move |on| replaces.set(on)))}
                }
                {table(&tools[..most.min(tools.len())], shown, &choose)}
                if tools.len() > most {
                    <div><button class="small" onclick={move |_| show_all.set(true)}>{format!("Show all {}", count(tools.len(), "tool"))}</button></div>
                }
                <section class="group">
                    <h3>{"Backtest"}</h3>
                    {for advice.summary.iter().map(|sentence| html!(<p>{sentence}</p>))}
                    {for advice.failures.iter().map(|failure| html!(<p class="banner warn">{failure}</p>))}
                </section>
                {for advice.caveats.iter().map(|caveat| html!(<p class="hint">{prose(caveat)}</p>))}
            </>
        }
    };
    // A refusal's way forward is in its help, and its place is in a file that no editor shows.
    let refusal = answer
        .failure
        .as_ref()
        .filter(|it| it.diagnostics.first().is_some_and(|first| first.code == "unreadable-history"));
    html! {
        <>
            <div class="row wrap">
                {for histories.iter().map(file)}
                {icon_button("plus", "Add a history", Callback::from(|_| page::pick_history()))}
            </div>
            <div class="row">
                {field("Floor (GiB)", &floor, "2.5")}
                {field("Least margin (%)", &margin, "5")}
                if lacks_names || !unnamed.is_empty() { {field("Tool of unnamed jobs", &unnamed, "")} }
            </div>
            if has_common_names || !included.is_empty() { {field("Job names that are one tool", &included, "separated by commas")} }
            if let Some((text, _)) = unread { <p class="banner warn">{format!("{} is not a number, so the default is used.", **text)}</p> }
            if let Some(refusal) = refusal {
                <p class="banner bad" aria-busy={(!answer.fresh).to_string()}>{prose(&refusal.message)}</p>
            } else {
                {answered(&store, &answer, draw)}
            }
            {checkbox("Take what jobs get now from the open rules", uses_rules, Callback::from(move |on| wants_rules.set(Some((work, on)))))}
        </>
    }
}

fn details(tool: &Tool) -> Html {
    let (class, verdict) = match tool.action.as_str() {
        "cut" => ("good", "Cut"),
        "raise" => ("warn", "Raise"),
        "set" => ("good", "Set"),
        _ => ("", "Memory left alone"),
    };
    let sentence = tool.remarks.iter().chain(&tool.notes).fold(tool.reason.clone(), |sentence, remark| {
        if sentence.contains(remark) { sentence } else { format!("{sentence}; {remark}") }
    });
    html! {
        <section class="group" aria-label="The chosen tool">
            <div class="row wrap"><h2 title={tool.tool.clone()}>{&tool.label}</h2><span class={classes!("chip", class)}>{verdict}</span></div>
            {plot(&tool.label, &tool.dots, tool.mem.is_some())}
            <p class="hint">{prose(&sentence)}</p>
        </section>
    }
}

fn actions(
    store: &Store,
    advice: &Advice,
    is_current: bool,
    choose: UseStateSetter<Option<Rc<str>>>,
    shown: Option<Rc<str>>,
) -> Html {
    let changes = |tool: &&Tool| tool.mem.or(tool.cores).or(tool.gpu_mem).or(tool.walltime).is_some();
    let changed = advice
        .edits
        .as_ref()
        .map_or_else(|| advice.report.tools.iter().filter(changes).count(), |edits| edits.written.len());
    let (edits, rules) = (advice.edits.clone(), advice.rules.clone());
    let apply = store.on(move |state, ()| {
        let Some(edits) = &edits else { return add_advice(state, &rules) };
        state.rewrite("the advice", &edits.files);
        if let Some(id) = edits.files.last().and_then(|file| state.workspace().named(&file.name)).map(|file| file.id) {
            state.open(id);
        }
        state.tell_done(format!("Changed {}. Compare shows the effect.", count(edits.written.len(), "tool")));
    });
    // The ranking changes once the advice is in, and the plot should not jump to another tool.
    let onclick = apply.reform(move |_| choose.set(shown.clone()));
    let download = |name: &'static str, text: Rc<str>| Callback::from(move |_| page::download(name, &text));
    html! {
        <div class="row wrap">
            <button class="primary" disabled={!is_current || changed == 0} {onclick}>
                {if changed == 0 { "Nothing to apply".into() } else { format!("Apply to {}", count(changed, "tool")) }}
            </button>
            {button("download", "Rule file", download("advice.yml", advice.rules.clone()))}
            {button("download", "Report", download("advice.md", advice.markdown.clone()))}
        </div>
    }
}

/// The way to apply advice that cannot be written into the site's own files.
fn in_a_file_of_its_own(store: &Store, advice: &Advice, is_current: bool) -> Html {
    let rules = advice.rules.clone();
    let onclick = first_click(store.on(move |state, ()| add_advice(state, &rules)));
    html! {
        <div class="row wrap">
            <button disabled={!is_current} {onclick}>{"Add the advice as a file that loads last"}</button>
            <p class="hint">{prose("A `.j2` template is never edited, but a later file overrides it.")}</p>
        </div>
    }
}

/// Advice from made-up jobs is part of their example. From real jobs, it comes in as the user's own files do.
fn add_advice(state: &mut State, rules: &str) {
    const NAME: &str = "advice.yml";
    if state.work().histories.iter().all(|held| !held.made_up) {
        state.receive(NAME, Ok(rules.as_bytes()), None);
        return state.admit(false);
    }
    if state.workspace().named(NAME).is_some() {
        state.rewrite("the advice", &[File { name: NAME.into(), text: rules.into() }]);
    } else if let Some(name) = state.create(Kind::Rules, NAME, rules) {
        state.tell_done(format!("Added {name}, which loads last."));
    }
}

fn table(tools: &[Tool], shown: Option<&Tool>, choose: &Callback<Rc<str>>) -> Html {
    let row = |tool: &Tool| {
        let pattern = tool.pattern.clone();
        let amounts = [Some(tool.jobs as f64), tool.mem_now, tool.mem, tool.cores];
        html! {
            <tr aria-current={shown.is_some_and(|shown| shown.pattern == tool.pattern).to_string()}>
                <th scope="row"><button class="place" onclick={choose.reform(move |_| pattern.clone())}>{&tool.label}</button></th>
                {for amounts.map(|amount| html!(<td>{amount.map_or("–".into(), format_amount)}</td>))}
            </tr>
        }
    };
    let headings = ["Tool", "Jobs", "GiB now", "Advised", "Cores"];
    html! {
        <table  aria-label="The advice for each tool, largest saving first">
            <thead><tr>{for headings.map(|title| html!(<th scope="col">{title}</th>))}</tr></thead>
            <tbody>{for tools.iter().map(row)}</tbody>
        </table>
    }
}
