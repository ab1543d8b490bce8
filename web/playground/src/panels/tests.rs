//! The test suite: keeping a job and its decision, the results, and what the tests never reach.

use std::rc::Rc;

use allot_core::suite::{Covered, Report, TestResult};
use allot_workspace::File;
use serde::Serialize;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::engine::{Call, Lane, ask, use_engine};
use crate::page;
use crate::state::{State, Store, use_store};
use crate::widgets::{YamlEditor, answered, button, place_link, prose, section};

const SUITE: &str = "tests.yml";
const VARIABLES: &str = "vars.yml";
const MOST_GAPS: usize = 30;

fn suite(state: &State) -> File {
    File { name: SUITE.into(), text: state.work.workspace.tests.clone() }
}

/// Asks the engine for the suite's new text.
fn rewrite(store: &Store, method: &'static str, arguments: impl Serialize + 'static) {
    let old = suite(store);
    ask(store, Call::method(store.rules(), method, arguments), move |state, text: Rc<str>| {
        if suite(state) == old {
            state.edit().tests = text
        } else {
            state.tell("The tests changed meanwhile. Try again.")
        }
    });
}

#[component]
pub fn Tests() -> Html {
    let (store, name) = (use_store(), use_node_ref());
    let has_tests = !store.work.workspace.tests.trim().is_empty();
    let report =
        use_engine::<Report, _>(Lane::Panel, has_tests.then(|| Call::method(store.rules(), "test", (suite(&store),))));
    let (field, keeping) = (name.clone(), store.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(field) = field.cast::<HtmlInputElement>() {
            rewrite(&keeping, "addTest", (suite(&keeping), field.value(), keeping.job()));
            field.set_value("");
        }
    };
    html! {
        <>
            <form class="row" {onsubmit}>
                <label class="field">
                    <span>{"Keep this job and its decision as a test"}</span>
                    <input ref={name} required=true placeholder="what it shows" />
                </label>
                <button class="primary">{"Keep"}</button>
            </form>
            if has_tests {
                {answered(&store, &report, |report| results(&store, report))}
                {export(&store)}
            } else {
                <p class="empty">{"No tests yet. Those that you keep run again at every change to the rules."}</p>
            }
            <details>
                <summary>{"Edit the suite, or paste one"}</summary>
                <YamlEditor label="Test suite" text={suite(&store).text}
                    on_edit={store.on(|state, text| state.edit().tests = text)} />
            </details>
        </>
    }
}

fn results(store: &Store, Report { passed, failed, tests, coverage }: &Report) -> Html {
    let updating = store.clone();
    let update = move |_| rewrite(&updating, "updateTests", (suite(&updating),));
    html! {
        <>
            <div class="row wrap">
                <p role="status" class={classes!("chip", if *failed == 0 { "good" } else { "bad" })}>
                    {format!("{passed} passed, {failed} failed")}
                </p>
                <p class="hint">{coverage.to_string()}</p>
                if *failed > 0 { <button class="small" onclick={update}>{"Expect the new decisions"}</button> }
            </div>
            {section("Results", tests.iter().map(result))}
            {gaps(store, "Rules that never fired", &coverage.rules)}
            {gaps(store, "Destinations never chosen", &coverage.destinations)}
        </>
    }
}

fn result(test: &TestResult) -> Html {
    let mismatches =
        test.mismatches.iter().map(|it| format!("`{}` should be {}, but is {}", it.key, it.expected, it.actual));
    html! {
        <li class="item">
            if test.passed { <span class="chip good">{"passes"}</span> } else { <span class="chip bad">{"fails"}</span> }
            <div class="what">
                {test.name.as_str()}
                {for mismatches.map(|line| html!(<p class="hint">{prose(&line)}</p>))}
                if let Some(reason) = test.decision.reason().filter(|_| !test.passed) {
                    <p class="hint">{prose(&reason.message)}</p>
                }
            </div>
        </li>
    }
}

fn gaps(store: &Store, title: &str, all: &[Covered]) -> Html {
    let missed = || all.iter().filter(|covered| covered.hits == 0);
    let row = |gap: &Covered| html!(<li class="item"><p class="what">{prose(&gap.name)}</p>{place_link(store, &gap.place)}</li>);
    let more = missed().count().saturating_sub(MOST_GAPS);
    let more = (more > 0).then(|| html!(<li class="item hint">{format!("and {more} more")}</li>));
    section(title, missed().take(MOST_GAPS).map(row).chain(more))
}

fn export(store: &Store) -> Html {
    let workspace = store.work.workspace.clone();
    let names: Vec<&str> = store.files().iter().map(|file| &*file.name).collect();
    let has_variables = !workspace.variables.trim().is_empty();
    let variables = if has_variables { format!(" --vars {VARIABLES}") } else { String::new() };
    let download = move |_| {
        page::download(SUITE, &workspace.tests);
        if has_variables {
            page::download(VARIABLES, &workspace.variables);
        }
    };
    html! {
        <div class="row wrap">
            {button("download", "Export", download.into())}
            <p class="hint">{"for "}<code>{format!("allot test {SUITE}{variables} --rules {}", names.join(" "))}</code></p>
        </div>
    }
}
