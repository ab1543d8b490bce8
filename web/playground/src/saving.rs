//! Keeping the work and the shelf in the browser, in step with the other tabs.

use allot_workspace::{Session, saved, shelf};

use crate::state::State;
use crate::{examples, page};

const WORK: &str = "work";
const SHELF: &str = "earlier work";

impl State {
    pub fn restore() -> Self {
        let seed = page::random_seed();
        let found = page::stored(WORK).map(|text| saved::decode(&text));
        let mut state = Self::new(match &found {
            Some(Ok(work)) => Session::resume(work.clone(), seed),
            _ => Session::start(&examples::first(), seed),
        });
        if let Some(Err(cause)) = found {
            state.set_aside(WORK, &cause);
        }
        page::stored(SHELF).into_iter().for_each(|text| state.take_stored(SHELF, &text));
        state
    }

    fn set_aside(&mut self, what: &str, cause: &str) {
        page::set_aside(what);
        self.complain(format!("Your saved {what} cannot be opened: {cause}. The browser keeps a copy of it."));
    }

    /// Takes in what another tab, or an earlier visit, has stored.
    pub fn take_stored(&mut self, what: &str, text: &str) {
        let taken = match what {
            WORK => saved::decode(text).map(|work| {
                if !self.session.receive(work) {
                    self.complain("Another tab changed the same at the same time. This tab's is under Earlier work.");
                }
            }),
            _ => saved::decode_shelf(text).map(|stored| {
                self.session.shelf.retain(|shelved| !self.stored_shelf.contains(shelved));
                self.session.shelf.extend(stored.iter().cloned());
                self.stored_shelf = stored;
            }),
        };
        if let Err(cause) = taken {
            self.set_aside(what, &cause);
        }
    }

    pub fn is_unsaved(&self) -> bool {
        self.session.is_unsaved() || self.session.shelf != self.stored_shelf
    }

    /// Where the storage is too small for all, the present work comes first, and then the newest of the earlier.
    pub fn save(&mut self) {
        let work = self.session.is_unsaved().then(|| saved::encode(self.work()));
        let store_work = || work.as_ref().is_none_or(|work| page::store(WORK, work));
        let mut kept = self.session.shelf.clone();
        // The work is tried on both sides of the shelf, since either may need the room that the other gives up.
        let is_saved = loop {
            let has_work = store_work();
            let has_shelf = kept == self.stored_shelf || page::store(SHELF, &saved::encode_shelf(&kept));
            if has_shelf && (has_work || store_work()) {
                break true;
            }
            if !shelf::make_room(&mut kept) {
                break false;
            }
        };
        if !is_saved {
            // Giving up the earlier work did not help, so it stays.
            page::store(SHELF, &saved::encode_shelf(&self.stored_shelf));
            return self
                .complain("This browser would not save your work (its storage is full or off). Download your files.");
        }
        if kept != self.session.shelf {
            self.complain("This browser's storage is full, so some of what was under Earlier work is no longer kept.");
        }
        (self.session.shelf, self.stored_shelf) = (kept.clone(), kept);
        self.session.mark_saved();
    }
}
