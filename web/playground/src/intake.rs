//! The user's files on their way in: those still loading, those that wait for an answer, and what became of them.

use allot_core::quantity::format_bytes;
use allot_workspace::adding::{Added, Incoming, Question};
use allot_workspace::{Id, Kind};
use yew::prelude::*;

use crate::page;
use crate::pending::{Intake, Loading};
use crate::state::{Pane, State, use_store};
use crate::widgets::{Dialog, count};

impl State {
    /// Holds a file until [`State::admit`], or says why it could not be read.
    pub fn receive(&mut self, name: &str, bytes: Result<&[u8], String>, turn: Option<(u32, u32)>) {
        match bytes.and_then(|bytes| Incoming::read(name, bytes)) {
            Ok(incoming) => self.intake.waiting.push(Incoming { turn, ..incoming }),
            Err(cause) => self.complain(format!("{name} cannot be opened: {cause}.")),
        }
    }

    /// Adds the files received, or asks about them. A user who is busy is not asked, and keeps the open file.
    pub fn admit(&mut self, is_busy: bool) {
        let (files, answers) = (&self.intake.waiting, self.intake.answers.unwrap_or_default());
        let must_ask = self.session.question(files, answers).is_some();
        if files.is_empty() || (is_busy && (must_ask || self.session.meets_example(files))) {
            return;
        }
        self.intake.answers = must_ask.then_some(answers);
        if must_ask {
            return;
        }
        let (files, steps) = (std::mem::take(&mut self.intake.waiting), self.session.steps());
        let added = self.session.add(&files, answers);
        // A problem with one address must outlast the arrival of the next.
        let problem = files.iter().any(|file| file.turn.is_some()).then(|| self.problem.take()).flatten();
        let account = self.account_of(&added);
        if self.session.steps() > steps {
            self.tell_done(account);
        } else if !account.is_empty() {
            self.tell(account);
        }
        self.problem = problem.or(self.problem.take());
        added.problems.iter().for_each(|problem| self.complain(problem));
        let all = [added.new, added.replaced, added.unchanged].concat();
        let first = self.workspace().files.iter().map(|file| file.id).find(|id| all.contains(id));
        if let Some(id) = first.filter(|_| !is_busy) {
            self.open(id);
            self.pane = Pane::Rules;
        }
    }

    fn account_of(&self, added: &Added) -> String {
        let names = |ids: &[Id], kind: Option<Kind>| {
            let files = ids.iter().filter_map(|id| self.workspace().get(*id));
            let names: Vec<_> =
                files.filter(|it| kind.is_none_or(|kind| it.kind == kind)).map(|it| &*it.name).collect();
            (!names.is_empty()).then(|| if names.len() > 3 { count(names.len(), "file") } else { names.join(", ") })
        };
        let new =
            Kind::ALL.map(|kind| names(&added.new, Some(kind)).map(|all| format!("Added {all} as {}.", kind.noun())));
        let rest = [
            names(&added.replaced, None).map(|all| format!("Replaced {all}.")),
            names(&added.unchanged, None).map(|all| format!("Already open, and the same: {all}.")),
            (added.tools > 0).then(|| format!("Added {} of tools.", count(added.tools, "file"))),
            added.has_job.then(|| "The job was replaced.".into()),
            added.example_left.then(|| "Your files took the place of the example.".into()),
        ];
        new.into_iter().chain(rest).flatten().collect::<Vec<_>>().join(" ")
    }

    fn turn_away(&mut self) {
        (self.intake.waiting, self.intake.answers) = (Vec::new(), None);
    }

    fn open_question(&self) -> Option<Question> {
        self.session.question(&self.intake.waiting, self.intake.answers?)
    }
}

#[component]
pub fn AddQuestion() -> Html {
    let store = use_store();
    let Some(question) = store.open_question() else { return Html::default() };
    let on_close = store.on(|state, ()| state.turn_away());
    let is_about_example = question == Question::Example;
    let answer = move |replaces: bool| {
        store.on(move |state, event: MouseEvent| {
            // The second click of a double click must not answer the next question.
            if let Some(answers) = state.intake.answers.as_mut().filter(|_| event.detail() < 2) {
                match is_about_example {
                    true => answers.keeps_example = Some(!replaces),
                    false => answers.replaces_copies = Some(replaces),
                }
                state.admit(false);
            }
        })
    };
    let buttons = |keep: &'static str, replace: &'static str| {
        html! {
            <div class="row wrap end">
                <button onclick={answer(false)}>{keep}</button>
                <button class="primary" onclick={answer(true)}>{replace}</button>
            </div>
        }
    };
    match question {
        Question::Example => html! {
            <Dialog title="Keep the example, or replace it?" {on_close}>
                <p>{"An example is open. If you keep it, its made-up rules go on deciding beside your files."}</p>
                <p class="hint">{"If you replace it, its rules, variables, tests and job leave together. \
                    Anything that you changed in it is kept under Earlier work."}</p>
                {buttons("Keep it and add mine", "Replace the example")}
            </Dialog>
        },
        Question::Copies(copies) => html! {
            <Dialog title={if copies.len() == 1 { "Replace the open file?" } else { "Replace the open files?" }} {on_close}>
                <ul>{for copies.iter().map(|(new, open)| html! {
                    <li>{"The new "}<code>{&**new}</code>{" differs from the open "}<code>{&**open}</code>{"."}</li>
                })}</ul>
                <p class="hint">{"A newer copy should replace the old one, which is then kept under Earlier work. \
                    Keep both if they only share a name: the new one loads later."}</p>
                {buttons("Keep both", "Replace")}
            </Dialog>
        },
    }
}

/// What is being fetched, and what arrived while the user was busy.
#[component]
pub fn Arrivals() -> Html {
    let store = use_store();
    let Intake { loading, waiting, .. } = &store.intake;
    let row = |Loading { number, address, bytes }: &Loading| {
        let (number, label) = (*number, format!("Cancel loading {address}"));
        html! {
            <li key={number}>
                <progress aria-label={address.clone()} />
                <span class="what" title={address.clone()}>{format!("Loading {}", allot_workspace::own_name(address))}</span>
                if *bytes > 0.0 { <span>{format_bytes(*bytes)}</span> }
                <button class="small" aria-label={label} onclick={move |_| page::cancel_fetch(number)}>{"Cancel"}</button>
            </li>
        }
    };
    let names: Vec<&str> = waiting.iter().map(|incoming| &*incoming.file.name).collect();
    html! {
        <div class="arrivals" role="status">
            <ul>{for loading.iter().map(row)}</ul>
            if !names.is_empty() && store.open_question().is_none() {
                <p>
                    <span class="what">{format!("Ready to add: {}", names.join(", "))}</span>
                    <button class="small primary" onclick={store.on(|state, _| state.admit(false))}>{"Add now"}</button>
                    <button class="small" onclick={store.on(|state, _| state.turn_away())}>{"Discard"}</button>
                </p>
            }
        </div>
    }
}
