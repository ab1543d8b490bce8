//! The test suites: keeping a job and its decision, the results, and what the tests never reach.

use std::cell::Cell;
use std::rc::Rc;

use allot_core::Decision;
use allot_core::data::Data;
use allot_core::suite::{Covered, Report, TestResult};
use allot_workspace::{Document, File, Kind, Workspace, export};
use web_sys::HtmlInputElement;
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::engine::{Call, Failure, Lane, reply, use_engine};
use crate::rules::{download, download_all};
use crate::state::{Rules, State, Store, use_store};
use crate::widgets::{answered, button, place_link, prose, section};

const MOST_GAPS: usize = 30;

#[component]
pub fn Tests() -> Html {
    let (store, name) = (use_store(), use_node_ref());
    let (field, keeping) = (name.clone(), store.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        field.cast::<HtmlInputElement>().into_iter().for_each(|field| keep(&keeping, field));
    };
    let suites = store.workspace().all(Kind::Tests).filter(|suite| !suite.text.trim().is_empty());
    let suites: Vec<_> = suites.map(|suite| html!(<Suite key={suite.id.to_string()} file={suite.file()} />)).collect();
    html! {
        <>
            <form class="row" {onsubmit}>
                <label class="field">
                    <span>{"Keep this job and its decision as a test"}</span>
                    <input ref={name} required=true placeholder="what it shows" />
                </label>
                <button class="primary" disabled={store.file().is_none()}>{"Keep"}</button>
            </form>
            if suites.is_empty() {
                <p class="empty">{"No tests yet. Those that you keep, or add as a file, run again at every change to the rules."}</p>
            } else if store.file().is_none() {
                <p class="empty">{"Add rules to run the tests against."}</p>
            } else {
                <>{for suites}</>
                {exporting(store.workspace())}
            }
        </>
    }
}

/// A test that expects an error would pass for as long as the rule stays broken.
fn refuse_error(decision: &Decision) -> Result<(), Failure> {
    let error = decision.reason().filter(|_| decision.status() == "error");
    error.map_or(Ok(()), |error| {
        let message = format!("an error is no decision to expect. Mend this first: {}", error.message);
        Err(Failure { message, diagnostics: Vec::new() })
    })
}

/// Takes a suite's new text from the engine, unless what it was made from has changed meanwhile.
fn change_suite(
    store: &Store,
    text: impl Future<Output = Result<Rc<str>, Failure>> + 'static,
    take: impl FnOnce(&mut State, Rc<str>) + 'static,
) {
    // The second click of a double click has nothing more to do.
    thread_local!(static IS_WAITING: Cell<bool> = const { Cell::new(false) });
    if IS_WAITING.replace(true) {
        return;
    }
    let (store, asked_of) = (store.clone(), store.workspace().clone());
    spawn_local(async move {
        let text = text.await;
        IS_WAITING.set(false);
        store.update(move |state| match text {
            _ if *state.workspace() != asked_of => state.tell("The work changed meanwhile. Try again."),
            Ok(text) => take(state, text),
            Err(failure) => state.complain(format!("The tests were not changed: {}", failure.message)),
        });
    });
}

/// Adds the test to the suite in the editor, or else to the first, or else to a new one.
fn keep(store: &Store, name: HtmlInputElement) {
    let open = store.document().filter(|file| file.kind == Kind::Tests);
    let suite = open.or(store.workspace().all(Kind::Tests).next()).map(Document::file);
    let old = suite.clone().unwrap_or(File { name: Kind::Tests.usual_name().into(), text: "".into() });
    let (rules, job, title) = (store.rules(), store.job(), name.value());
    let text = async move {
        let likeliest = Data::map([("random", Data::Bool(false))]);
        refuse_error(&reply(Call::method(rules.clone(), "decide", (job.clone(), likeliest))).await?)?;
        reply(Call::method(rules, "addTest", (old, title, job))).await
    };
    change_suite(store, text, move |state, text| {
        match suite {
            Some(suite) => state.rewrite("keeping a test", &[File { text, ..suite }]),
            None => {
                let suite = Document::new(Kind::Tests, Kind::Tests.usual_name(), &text);
                if let Err(cause) = state.session.create(suite) {
                    return state.complain(cause);
                }
            }
        }
        name.set_value("");
        state.tell_done("The test is kept.");
    });
}

async fn updated(rules: Rules, suite: File) -> Result<Rc<str>, Failure> {
    let report: Report = reply(Call::method(rules.clone(), "test", (suite.clone(),))).await?;
    report.tests.iter().filter(|test| !test.passed).try_for_each(|test| refuse_error(&test.decision))?;
    reply(Call::method(rules, "updateTests", (suite,))).await
}

#[derive(PartialEq, Properties)]
struct SuiteProps {
    file: File,
}

#[component]
fn Suite(SuiteProps { file }: &SuiteProps) -> Html {
    let store = use_store();
    let report = use_engine::<Report, _>(Lane::Panel, Some(Call::method(store.rules(), "test", (file.clone(),))));
    // The rows are those of the text that was run, and so must their expectations be.
    let ran = use_mut_ref(Rc::<str>::default);
    if report.current().is_some() {
        ran.replace(file.text.clone());
    }
    let expectations = use_memo(ran.borrow().clone(), |text| export::expectations(text));
    let (updating, suite) = (store.clone(), file.clone());
    let update = move |_| {
        let name = suite.name.clone();
        change_suite(&updating, updated(updating.rules(), suite.clone()), |state, text| {
            state.rewrite("the new expectations", &[File { name, text }]);
            state.tell_done("The tests now expect the new decisions.");
        });
    };
    answered(&store, &report, |Report { passed, failed, tests, coverage }| {
        let rows = tests.iter().enumerate().map(|(index, test)| result(&store, test, expectations.get(index)));
        html! {
            <>
                <div class="row wrap">
                    <p role="status" class={classes!("chip", if *failed == 0 { "good" } else { "bad" })}>
                        {format!("{passed} passed, {failed} failed")}
                    </p>
                    <p class="hint">{coverage.to_string()}</p>
                    if *failed > 0 { <button class="small" onclick={update}>{"Expect the new decisions"}</button> }
                </div>
                {section(&format!("Results of {}", file.name), rows)}
                {gaps(&store, "Rules that never fired", &coverage.rules)}
                {gaps(&store, "Destinations never chosen", &coverage.destinations)}
            </>
        }
    })
}

fn result(store: &Store, test: &TestResult, expected: Option<&String>) -> Html {
    let mismatches =
        test.mismatches.iter().map(|it| format!("`{}` should be {}, but is {}", it.key, it.expected, it.actual));
    html! {
        <li class="item">
            if test.passed { <span class="chip good">{"passes"}</span> } else { <span class="chip bad">{"fails"}</span> }
            <div class="what">
                {test.name.as_str()}
                if let Some(expected) = expected.filter(|expected| !expected.is_empty()) {
                    <p class="hint">{"Expects "}{expected}</p>
                }
                {for mismatches.map(|line| html!(<p class="hint">{prose(&allot_workspace::wording::with_short_numbers(&line))}</p>))}
                if let Some(reason) = test.decision.reason().filter(|_| !test.passed) {
                    <p class="hint">{prose(&reason.message)}</p>
                }
            </div>
            {place_link(store, &test.place)}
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

fn exporting(workspace: &Workspace) -> Html {
    let (some, all) = (workspace.clone(), workspace.clone());
    let export = move |_| {
        // A browser saves no folders, so files that need them go in an archive.
        if some.files.iter().any(|file| file.name.contains('/')) {
            return download_all(&some);
        }
        let files = export::files(&some);
        for kind in [Kind::Tests, Kind::Variables] {
            files.iter().filter(|file| file.kind == kind).for_each(download);
        }
    };
    html! {
        <div class="group">
            <div class="row wrap">
                {button("download", "Export", export.into())}
                {button("download", "Download all files", (move |_| download_all(&all)).into())}
            </div>
            <p class="hint">{"The tests run against the open files, and the export names those. Beside them, run "}
                <code>{export::command(workspace)}</code></p>
        </div>
    }
}
