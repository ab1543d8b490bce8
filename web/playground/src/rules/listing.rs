//! A scheduler's listing of its machines, and the rule file that gives them to a destination.

use allot_core::data::Data;
use allot_core::value::Warning;
use allot_workspace::{Document, File, Kind};
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::decision::use_live;
use crate::engine::{Call, Lane, ask, use_engine};
use crate::state::{Store, use_store};
use crate::widgets::{Field, count, failure, prose};

/// What the package's `inventory` gives.
#[derive(Deserialize)]
struct Inventory {
    source: String,
    nodes: Data,
    text: String,
    warnings: Vec<Warning>,
}

impl Inventory {
    fn node_types(&self) -> String {
        count(self.nodes.as_list().map_or(0, <[Data]>::len), "node type")
    }
}

#[derive(Clone, PartialEq, Serialize)]
struct Options {
    destination: String,
}

fn read(listing: &Document, destination: &str) -> Call<(File, Options)> {
    Call::function("inventory", (listing.file(), Options { destination: destination.into() }))
}

/// Keeps the listing, and gives the destination its nodes in place of those from any earlier listing.
pub fn add_nodes(store: &Store, listing: Document, destination: String) {
    ask(store, read(&listing, &destination), move |state, inventory: Inventory| {
        // The listing's warnings say what to add to the rule file, so they are written there.
        let notes = inventory.warnings.iter().map(|warning| format!("# {}\n", warning.message.replace('\n', " ")));
        let (text, steps) = (notes.collect::<String>() + inventory.text.as_str(), state.session.steps());
        match state.session.set_nodes(&destination, listing, &text) {
            Ok(id) => state.open(id),
            Err(cause) => return state.complain(cause),
        }
        let name = state.document().map(|file| file.name.clone()).unwrap_or_default();
        let mut account = format!("{name} gives `{destination}` {}.", inventory.node_types());
        if !inventory.warnings.is_empty() {
            account += &format!(" See {} at its top.", count(inventory.warnings.len(), "note"));
        }
        if state.session.steps() > steps {
            state.tell_done(account);
        } else if state.notice.as_ref().is_none_or(|notice| notice.text != account) {
            state.tell(account);
        }
    });
}

#[derive(PartialEq, Properties)]
pub struct NodesProps {
    pub listing: Document,
}

/// What the open listing holds, and whether the rules have it.
#[component]
pub fn Nodes(NodesProps { listing }: &NodesProps) -> Html {
    let (store, live, named) = (use_store(), use_live(), use_state(String::new));
    let chosen = live.explanation.value.as_ref().and_then(|explanation| explanation.destinations.first());
    let usual = listing.nodes_of.as_deref().or(chosen.map(|step| step.id.as_str())).unwrap_or("cluster").to_owned();
    let destination = Some(named.trim()).filter(|name| !name.is_empty()).unwrap_or(&usual).to_owned();
    let answer = use_engine::<Inventory, _>(Lane::Check, Some(read(listing, &destination)));
    let made = store.workspace().all(Kind::Rules).find(|file| file.nodes_of.as_deref() == Some(&destination));
    let account = answer.value.as_ref().map(|inventory| {
        let standing = match made {
            Some(file) if file.text.ends_with(&inventory.text) => format!("{} has them.", file.name),
            Some(file) => format!("{} has other ones.", file.name),
            None => "The rules do not have them yet.".into(),
        };
        format!("A listing from `{}`, with {}. {standing}", inventory.source, inventory.node_types())
    });
    let (adding, file, setter) = (store.clone(), listing.clone(), named.setter());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        add_nodes(&adding, file.clone(), destination.clone());
    };
    html! {
        <form class="listing group" {onsubmit} aria-busy={(!answer.fresh).to_string()}>
            if let Some(cause) = &answer.failure {
                <p class="banner bad">{failure(&store, cause)}</p>
            } else {
                <p class="hint">{prose(account.as_deref().unwrap_or("Reading the listing…"))}</p>
            }
            <div class="row">
                <Field label="Give its nodes to" value={(*named).clone()} placeholder={usual} on_input={move |name| setter.set(name)} />
                <button class="primary" disabled={answer.failure.is_some()}>{if made.is_some() { "Update the rules" } else { "Add to the rules" }}</button>
            </div>
        </form>
    }
}
