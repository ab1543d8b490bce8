//! Opening a link or an example in place of the work, and the question that comes first.

use allot_workspace::{HeldFile, Workspace, link};
use yew::prelude::*;

use crate::pending::{Offer, Origin};
use crate::state::{Pane, State, use_store};
use crate::widgets::Dialog;
use crate::{examples, page};

impl State {
    pub fn offer_example(&mut self, name: &str, workspace: &Workspace, history: Option<HeldFile>) {
        self.offer(Offer {
            name: name.into(),
            workspace: workspace.made_up(),
            is_example: true,
            history,
            origin: None,
        });
    }

    pub fn open_fragment(&mut self, fragment: &str) {
        let opened = match fragment.strip_prefix("example=") {
            Some(id) => examples::find(id).ok_or_else(|| "there is no example of that name".to_owned()),
            None => link::decode(fragment),
        };
        match opened {
            Ok(workspace) if examples::has(&workspace) => self.offer_example("this link", &workspace, None),
            Ok(workspace) => self.offer(Offer {
                name: "this link".into(),
                workspace,
                is_example: false,
                history: None,
                origin: None,
            }),
            Err(cause) => self.complain(format!("This link cannot be opened: {cause}. Your own work is untouched.")),
        }
    }

    pub fn offer(&mut self, offer: Offer) {
        self.forget_earlier_problems();
        let is_same = self.session.holds(&offer.workspace);
        if is_same && offer.history.is_none() && offer.origin.is_none() {
            return;
        }
        self.offer = Some(offer);
        if !self.work().is_worth_keeping() || is_same {
            self.accept_offer();
        }
    }

    fn accept_offer(&mut self) {
        let Some(Offer { workspace, is_example, history, origin, .. }) = self.offer.take() else { return };
        let had_work = self.work().is_worth_keeping();
        self.pane = if history.is_some() { Pane::Decision } else { Pane::Rules };
        if let Some(origin) = origin {
            self.session.open_site(&workspace, origin.histories.clone().into());
            origin.notes.iter().for_each(|note| self.complain(format!("Note: {note}.")));
            self.origin = Some(Origin { work: self.work().id, ..origin });
        } else if is_example {
            self.session.open_example(&workspace, history)
        } else {
            self.session.open_link(&workspace)
        }
        if had_work {
            self.tell_done("Your work was replaced. It is kept under Earlier work.");
        }
    }
}

#[component]
pub fn ReplaceQuestion() -> Html {
    let store = use_store();
    let Some(Offer { name, .. }) = &store.offer else { return Html::default() };
    let keep = store.on(|state, ()| state.offer = None);
    let mine = page::link_to(&link::encode(store.workspace()));
    html! {
        <Dialog title="Replace your work?" on_close={&keep}>
            <p>{format!("Opening {name} replaces the files and the job that you have here.")}</p>
            <p class="hint">
                {"This browser keeps them under Earlier work. To have them anywhere, bookmark or copy "}
                <a href={mine}>{"this link to your work"}</a>{"."}
            </p>
            <div class="row wrap end">
                <button onclick={keep.reform(drop)}>{"Keep my work"}</button>
                <button class="primary" onclick={store.on(|state, _| state.accept_offer())}>{"Replace it"}</button>
            </div>
        </Dialog>
    }
}
