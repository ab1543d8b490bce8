//! The search over all files.

use std::rc::Rc;

use allot_core::source::Place;
use allot_workspace::search::{self, MOST, Match};
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::choices::use_choice;
use crate::page;
use crate::state::use_store;
use crate::widgets::{count, icon_button, typed};

/// The matches are listed this many at a time.
const PAGE: usize = 100;

/// What the editor highlights.
#[derive(Clone, Default, PartialEq)]
pub struct Marks {
    all: Rc<Vec<Match>>,
    chosen: Option<Place>,
    /// Counts the user's moves, since only those may scroll the editor.
    moves: u32,
}

impl Marks {
    pub fn json_for(&self, file: &str) -> String {
        let places: Vec<_> = self.all.iter().map(|found| &found.place).filter(|place| place.file == file).collect();
        page::json(&(places, self.chosen.as_ref().filter(|place| place.file == file), self.moves))
    }
}

#[derive(PartialEq, Properties)]
pub struct SearchProps {
    /// Grows each time that the search is called for.
    pub calls: u32,
    pub on_marks: Callback<Marks>,
}

#[component]
pub fn Search(SearchProps { calls, on_marks }: &SearchProps) -> Html {
    let (store, field, list) = (use_store(), use_node_ref(), use_node_ref());
    let (wanted, at) = (use_choice::<String>("search"), use_state(|| (None::<usize>, 0)));
    // The search starts in the file that the user last opened, and not in one that a half-typed word led to.
    let open = store.document().map(|file| file.id).unwrap_or_default();
    let (first, led_to) = (use_state(|| open), use_mut_ref(|| None));
    let all = use_memo((store.workspace().clone(), (*wanted).clone(), *first), |(all, wanted, first)| {
        search::find(all, wanted, *first)
    });
    let start = if *led_to.borrow() == Some(open) { *first } else { open };
    let (index, moves) = (at.0.filter(|index| *index < all.len()), at.1);
    let chosen = index.map(|index| all[index].place.clone());
    use_effect_with((field.clone(), *calls), |(field, _)| {
        field.cast::<HtmlInputElement>().inspect(|field| (drop(field.focus()), field.select()).1);
    });
    use_effect_with((list.clone(), moves), |(list, _)| drop(list.cast::<Element>().inspect(page::scroll_to_chosen)));
    let (mark, unmark) = (on_marks.clone(), on_marks.clone());
    use_effect_with(Marks { all: all.clone(), chosen: chosen.clone(), moves }, move |marks| mark.emit(marks.clone()));
    use_effect_with((), |()| move || unmark.emit(Marks::default()));

    let (moving, setter) = (store.clone(), at.setter());
    let go = Callback::from(move |(all, index): (Rc<Vec<Match>>, usize)| {
        let file = all.get(index).and_then(|found| moving.workspace().named(&found.place.file)).map(|file| file.id);
        moving.update(move |state| file.into_iter().for_each(|id| state.open(id)));
        led_to.replace(file.or(Some(open)));
        setter.set((file.map(|_| index), moves + 1));
    });
    let (searched, keep) = (store.clone(), wanted.setter());
    let oninput = go.reform(move |event: InputEvent| {
        keep.set(typed(&event));
        first.set(start);
        (Rc::new(search::find(searched.workspace(), &typed(&event), start)), 0)
    });
    let stepping = all.clone();
    let step = go.reform(move |is_back: bool| {
        let last = stepping.len().saturating_sub(1);
        let next = match (index, is_back) {
            (None | Some(0), true) => last,
            (Some(index), true) => index - 1,
            (index, false) => index.filter(|index| *index < last).map_or(0, |index| index + 1),
        };
        (stepping.clone(), next)
    });
    let leave_at = store.on(|state, place: Option<Place>| {
        state.search = None;
        place.into_iter().for_each(|place| state.reveal(place));
        page::restore_focus();
    });
    let close = leave_at.reform(move |()| chosen.clone());
    let (on_enter, on_escape) = (step.clone(), close.clone());
    let onkeydown = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" if event.target_dyn_into::<HtmlInputElement>().is_some() => on_enter.emit(event.shift_key()),
        "Escape" => on_escape.emit(()),
        _ => {}
    };

    let row = |(own, Match { place, excerpt: [before, found, after] }): (usize, &Match)| {
        let (all, target) = (all.clone(), place.clone());
        let (choose, reveal) =
            (go.reform(move |()| (all.clone(), own)), store.on(move |state, ()| state.reveal(target.clone())));
        let onclick = move |_| [&choose, &reveal].into_iter().for_each(|step| step.emit(()));
        html! {
            <li aria-current={(Some(own) == index).to_string()}>
                <button class="quiet" {onclick} tabindex={if own == index.unwrap_or(0) { "0" } else { "-1" }}>
                    <span class="where">{place.to_string()}</span><span class="what">{before}<mark>{found}</mark>{after}</span>
                </button>
            </li>
        }
    };
    let files = count(all.chunk_by(|one, other| one.place.file == other.place.file).count(), "file");
    let total = if all.len() == MOST { format!("{MOST} or more") } else { all.len().to_string() };
    let outcome = match index {
        _ if wanted.is_empty() => String::new(),
        _ if all.is_empty() => "No matches".into(),
        Some(index) => format!("{} of {total} in {files}", index + 1),
        None => format!("{total} in {files}"),
    };
    html! {
        <div class="search" role="search" {onkeydown}>
            <div class="row">
                <input ref={field} aria-label="Find in all files" placeholder="Find in all files" value={(*wanted).clone()} {oninput}
                    spellcheck="false" autocomplete="off" autocapitalize="off" />
                <span class="hint" role="status">{outcome}</span>
                {icon_button("up", "Previous match", step.reform(|_| true))}
                {icon_button("down", "Next match", step.reform(|_| false))}
                {icon_button("close", "Close the search", close.reform(drop))}
            </div>
            <ul ref={list} aria-label="Matches">
                {for all.iter().enumerate().skip(index.unwrap_or(0) / PAGE * PAGE).take(PAGE).map(row)}
            </ul>
        </div>
    }
}
