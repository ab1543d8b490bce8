//! Small parts that every pane and panel uses. Text is only ever put in text nodes.

use std::any::Any;
use std::rc::Rc;

use allot_core::data::Data;
use allot_core::source::Place;
use allot_workspace::Part;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::engine::{Answer, Failure};
use crate::page;
use crate::state::{Store, use_store};

/// `name` is a class `i-NAME` in `web/style/icons.css`.
pub fn icon(name: &str) -> Html {
    html!(<span class={format!("icon i-{name}")} aria-hidden="true" />)
}

pub fn button(name: &str, label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html!(<button type="button" {onclick}>{icon(name)}<span class="label">{label}</span></button>)
}

pub fn icon_button(name: &str, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    let label = label.into();
    html!(<button type="button" class="quiet" aria-label={&label} title={&label} {onclick}>{icon(name)}</button>)
}

pub fn checkbox(label: impl Into<Html>, checked: bool, on_change: Callback<bool>) -> Html {
    html!(<label class="row wrap"><input type="checkbox" {checked} onchange={on_change.reform(move |_| !checked)} />{label.into()}</label>)
}

/// One of the engine's sentences, with what it has in backticks set as code.
pub fn prose(text: &str) -> Html {
    let text = allot_workspace::wording::for_page(text);
    let part = |(index, part): (usize, &str)| if index % 2 == 1 { html!(<code>{part}</code>) } else { part.into() };
    if text.matches('`').count() % 2 == 1 { text.into() } else { text.split('`').enumerate().map(part).collect() }
}

/// Text without its quotes, and anything else as JSON.
pub fn plain(value: &Data) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A link to a line of the rules.
pub fn place_link(store: &Store, place: &Place) -> Html {
    let target = place.clone();
    let onclick = store.on(move |state, _| state.reveal(target.clone()));
    // A name that is too long for its room is broken at a joint, and not in mid-word.
    let name = place.to_string();
    let parts = name.split_inclusive(['_', '/', '.']).map(|part| html!(<>{part}<wbr /></>));
    html!(<button type="button" class="place" aria-label={name.clone()} {onclick}>{for parts}</button>)
}

pub fn failure(store: &Store, failure: &Failure) -> Html {
    match failure.diagnostics.first() {
        Some(first) => html!(<>{prose(&first.message)}{" "}{place_link(store, &first.place)}</>),
        None => prose(&failure.message),
    }
}

/// Draws the last good answer, dimmed while it is out of date, under the reason if the engine failed.
pub fn answered<T>(store: &Store, answer: &Answer<T>, draw: impl FnOnce(&T) -> Html) -> Html {
    let waiting = || html!(if answer.failure.is_none() { <p class="empty">{"Working…"}</p> });
    html! {
        <div class="stack" aria-busy={(!answer.fresh).to_string()}>
            if let Some(cause) = &answer.failure { <p class="banner bad">{failure(store, cause)}</p> }
            <div class={classes!("stack", answer.failure.is_some().then_some("stale"))}>
                {answer.value.as_deref().map_or_else(waiting, draw)}
            </div>
        </div>
    }
}

#[derive(Properties)]
struct DrawnProps {
    of: Rc<dyn Any>,
    draw: Callback<(), Html>,
}

impl PartialEq for DrawnProps {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.of, &other.of)
    }
}

#[component]
fn Drawn(props: &DrawnProps) -> Html {
    props.draw.emit(())
}

/// Draws a long answer once, and not again at each keystroke. So `draw` may change the state, but must not read it.
pub fn drawn_once<T: 'static>(answer: Option<&Rc<T>>, draw: impl Fn(&T) -> Html + 'static) -> Html {
    let Some(answer) = answer.cloned() else { return Html::default() };
    let of: Rc<dyn Any> = answer.clone();
    html!(<Drawn {of} draw={Callback::from(move |()| draw(&answer))} />)
}

/// One tab of a `role="tablist"`. The page gives every such list its arrow keys.
pub fn tab(selected: bool, onclick: Callback<MouseEvent>, label: impl Into<Html>) -> Html {
    let tabindex = if selected { "0" } else { "-1" };
    html!(<button type="button" role="tab" aria-selected={selected.to_string()} {tabindex} {onclick}>{label.into()}</button>)
}

pub fn typed(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

#[derive(PartialEq, Properties)]
pub struct FieldProps {
    pub label: AttrValue,
    pub value: AttrValue,
    pub on_input: Callback<String>,
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
    /// The id of a `<datalist>`.
    #[prop_or_default]
    pub list: Option<AttrValue>,
    #[prop_or_default]
    pub disabled: bool,
}

/// A labelled text field. It shows what was typed until it is left, however the value is tidied meanwhile.
#[component]
pub fn Field(props: &FieldProps) -> Html {
    let draft = use_state(|| None::<AttrValue>);
    let value = draft.as_ref().unwrap_or(&props.value).clone();
    let (keep, on_input) = (draft.setter(), props.on_input.clone());
    let oninput = move |event: InputEvent| {
        keep.set(Some(typed(&event).into()));
        on_input.emit(typed(&event));
    };
    html! {
        <label class="field">
            <span>{&props.label}</span>
            <input {value} {oninput} onblur={move |_| draft.set(None)} placeholder={&props.placeholder}
                list={&props.list} disabled={props.disabled} spellcheck="false" autocomplete="off" autocapitalize="off" />
        </label>
    }
}

#[derive(PartialEq, Properties)]
pub struct CopyProps {
    pub label: &'static str,
    pub text: AttrValue,
}

/// Copies text to the clipboard, and says whether that worked.
#[component]
pub fn CopyButton(CopyProps { label, text }: &CopyProps) -> Html {
    let tried = use_state(|| None::<(AttrValue, bool)>);
    let outcome = match &*tried {
        Some((copied, true)) if copied == text => "Copied.",
        Some((copied, false)) if copied == text => "The browser would not copy it: select the text and copy that.",
        _ => "",
    };
    let (text, report) = (text.clone(), tried.setter());
    let onclick = move |_| {
        let (text, report) = (text.clone(), report.clone());
        yew::platform::spawn_local(async move {
            let copied = page::copy(&text).await.is_truthy();
            report.set(Some((text, copied)));
        });
    };
    html! {
        <div class="row wrap">
            <button type="button" class="primary" {onclick}>{*label}</button><span class="hint" role="status">{outcome}</span>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct Closable {
    pub on_close: Callback<()>,
}

#[derive(PartialEq, Properties)]
pub struct DialogProps {
    pub title: AttrValue,
    pub on_close: Callback<()>,
    pub children: Html,
    #[prop_or_default]
    pub class: Classes,
}

/// A modal dialog, open for as long as it is drawn.
#[component]
pub fn Dialog(DialogProps { title, on_close, children, class }: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        node.cast::<Element>().inspect(page::show_dialog);
        page::restore_focus
    });
    html! {
        <dialog ref={node} class={class.clone()} aria-label={title} onclose={on_close.reform(drop)}>
            <div class="bar"><h2>{title}</h2>{icon_button("close", "Close", on_close.reform(drop))}</div>
            {children.clone()}
        </dialog>
    }
}

/// A CodeMirror editor that lives as long as the component. `on_event` gets `edit` with the new text, `rule` with the
/// rule whose gutter mark was clicked, and `fix` with a diagnostic as JSON.
#[hook]
pub fn use_editor(node: &NodeRef, on_event: Callback<(String, String)>) -> EditorHandle {
    let editor = use_mut_ref(|| None::<page::Editor>);
    let handler = use_mut_ref(Callback::noop);
    *handler.borrow_mut() = on_event;
    let slot = editor.clone();
    use_effect_with(node.clone(), move |node| {
        let listener = Closure::new(move |kind, detail| {
            let handler = handler.borrow().clone();
            handler.emit((kind, detail));
        });
        *slot.borrow_mut() = node.cast::<Element>().map(|parent| page::Editor::new(&parent, &listener));
        move || {
            slot.take().inspect(|editor| editor.destroy());
            drop(listener);
        }
    });
    EditorHandle(editor)
}

#[derive(Clone)]
pub struct EditorHandle(Rc<std::cell::RefCell<Option<page::Editor>>>);

/// Tells the editor about a value whenever it changes.
#[hook]
pub fn use_editor_update<T: PartialEq + 'static>(editor: &EditorHandle, value: T, tell: fn(&page::Editor, &T)) {
    let editor = editor.clone();
    use_effect_with(value, move |value| editor.0.borrow().iter().for_each(|editor| tell(editor, value)));
}

#[derive(PartialEq, Properties)]
pub struct YamlEditorProps {
    /// Its name for screen readers.
    pub label: &'static str,
    pub text: Rc<str>,
    pub on_edit: Callback<Rc<str>>,
}

/// The editor of the job.
#[component]
pub fn YamlEditor(YamlEditorProps { label, text, on_edit }: &YamlEditorProps) -> Html {
    let node = use_node_ref();
    let editor = use_editor(&node, on_edit.reform(|(_, text): (String, String)| text.into()));
    let shown = (*label, text.clone(), use_store().session.edits_elsewhere(Part::Job));
    use_editor_update(&editor, shown, |editor, (label, text, edits)| editor.show("job", label, "job", text, *edits));
    html!(<div class="editor small" ref={node} />)
}

/// What the fields whose `list` is `id` suggest.
pub fn suggestions(id: &'static str, values: &[allot_core::Str]) -> Html {
    html!(<datalist {id}>{for values.iter().map(|value| html!(<option value={value.to_string()} />))}</datalist>)
}

/// A titled list of `<li>`s, or nothing if there are none.
pub fn section(title: &str, items: impl Iterator<Item = Html>) -> Html {
    let items: Vec<Html> = items.collect();
    html!(if !items.is_empty() { <section><h3>{title}</h3><ul>{for items}</ul></section> })
}
