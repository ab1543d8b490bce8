//! Asking the engine. It is the npm package, run in workers, so every method of the package's `RuleSet` and every
//! function of the package can be called by name:
//!
//! ```text
//! let sweep = use_engine::<Sweep, _>(Lane::Panel, Some(Call::method(store.rules(), "sweep", (store.job(),))));
//! ```

use std::cell::Cell;
use std::rc::Rc;

use allot_core::source::Diagnostic;
use allot_workspace::Files;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::closure::Closure;
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::page;
use crate::state::{Rules, State, Store};

/// Each lane has a worker of its own, so that slow work never holds up the decision.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    /// Asked at each keystroke.
    Live,
    /// Asked when typing pauses, for the editor and the job form.
    Check,
    /// Asked when typing pauses, for the open panel.
    Panel,
    /// Asked when typing pauses, for advice. Its worker keeps the history that it has read.
    History,
}

impl Lane {
    fn name_and_delay(self) -> (&'static str, u32) {
        match self {
            Self::Live => ("live", 0),
            Self::Check => ("check", 300),
            Self::Panel => ("panel", 150),
            Self::History => ("history", 300),
        }
    }
}

/// The arguments are a tuple, or `()`.
#[derive(Clone, PartialEq, Serialize)]
pub struct Call<A> {
    rules: Option<Rules>,
    name: &'static str,
    arguments: A,
}

impl<A: Serialize> Call<A> {
    /// A method of the package's `RuleSet`.
    pub fn method(rules: Rules, name: &'static str, arguments: A) -> Self {
        Self { rules: Some(rules), name, arguments }
    }

    /// A function of the package.
    pub fn function(name: &'static str, arguments: A) -> Self {
        Self { rules: None, name, arguments }
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub struct LoadOptions {
    variables: Rc<str>,
}

impl Call<(Files, LoadOptions)> {
    /// A function of the package that takes what `load` does, and works on files that do not load too.
    pub fn on_files(Rules { files, variables }: Rules, name: &'static str) -> Self {
        Self::function(name, (files, LoadOptions { variables }))
    }
}

/// The error that the package threw.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Failure {
    pub message: String,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Answer<T> {
    /// The last good answer, which outlives a failure.
    pub value: Option<Rc<T>>,
    pub failure: Option<Rc<Failure>>,
    /// Whether this answers the present question and not an earlier one.
    pub fresh: bool,
}

impl<T> Answer<T> {
    /// The value, if it answers the present question.
    pub fn current(&self) -> Option<&Rc<T>> {
        self.value.as_ref().filter(|_| self.fresh && self.failure.is_none())
    }
}

impl<T> Default for Answer<T> {
    fn default() -> Self {
        Self { value: None, failure: None, fresh: false }
    }
}

impl<T> Clone for Answer<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), failure: self.failure.clone(), fresh: self.fresh }
    }
}

impl<T> PartialEq for Answer<T> {
    fn eq(&self, other: &Self) -> bool {
        let identity = |answer: &Self| (answer.value.as_ref().map(Rc::as_ptr), answer.fresh);
        identity(self) == identity(other) && self.failure == other.failure
    }
}

fn new_asker() -> u32 {
    thread_local!(static LAST: Cell<u32> = const { Cell::new(0) });
    LAST.with(|last| last.replace(last.get() + 1))
}

async fn send(asker: u32, lane: &str, delay: u32, request: Box<dyn Fn() -> String>) -> Option<String> {
    page::ask(asker, lane, delay, &Closure::wrap(request)).await.as_string()
}

fn read<T: DeserializeOwned>(reply: &str) -> Result<T, Failure> {
    let unreadable = |error| Failure { message: format!("the answer cannot be shown: {error}"), diagnostics: vec![] };
    serde_json::from_str(reply).unwrap_or_else(|error| Err(unreadable(error)))
}

/// Asks once.
pub async fn reply<T: DeserializeOwned>(call: Call<impl Serialize + 'static>) -> Result<T, Failure> {
    let reply = send(new_asker(), Lane::Panel.name_and_delay().0, 0, Box::new(move || page::json(&call))).await;
    read(&reply.unwrap_or_default())
}

/// Asks once, as a button does. `take` gets the answer, and the user is told of a failure.
pub fn ask<T: DeserializeOwned + 'static>(
    store: &Store,
    call: Call<impl Serialize + 'static>,
    take: impl FnOnce(&mut State, T) + 'static,
) {
    let store = store.clone();
    spawn_local(async move {
        let reply = reply(call).await;
        store.update(move |state| match reply {
            Ok(answer) => take(state, answer),
            Err(failure) => state.complain(format!("That did not work: {}", failure.message)),
        });
    });
}

/// Asks again whenever the call changes. `None` asks nothing.
#[hook]
pub fn use_engine<T, A>(lane: Lane, call: Option<Call<A>>) -> Answer<T>
where
    T: DeserializeOwned + 'static,
    A: Serialize + Clone + PartialEq + 'static,
{
    let asker = *use_state(new_asker);
    let latest = use_mut_ref(|| (None::<Call<A>>, Answer::<T>::default()));
    let redraw = use_force_update();
    let answer = {
        let (answered, answer) = &*latest.borrow();
        Answer { fresh: call.is_some() && *answered == call, ..answer.clone() }
    };
    use_effect_with(call, move |call| {
        if let Some(call) = call.clone() {
            let (name, delay) = lane.name_and_delay();
            let delay = if latest.borrow().0.is_some() { delay } else { 0 };
            spawn_local(async move {
                let request = call.clone();
                let Some(reply) = send(asker, name, delay, Box::new(move || page::json(&request))).await else {
                    return;
                };
                let answer = match read(&reply) {
                    Ok(value) => Answer { value: Some(Rc::new(value)), ..Answer::default() },
                    Err(failure) => Answer { failure: Some(Rc::new(failure)), ..latest.borrow().1.clone() },
                };
                *latest.borrow_mut() = (Some(call), answer);
                redraw.force_update();
            });
        }
        move || page::withdraw(asker)
    });
    answer
}
