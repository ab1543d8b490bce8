//! Every value of the decision, with the line that set it and what it overrode.

use allot_core::explain::{Explanation, Section, Source, ValueStep};
use yew::prelude::*;

use crate::decision::{amount, use_live, value_link};
use crate::state::{Store, use_store};
use crate::widgets::{plain, prose, section};

const SECTIONS: [(Section, &str); 3] =
    [(Section::Resources, "Resources"), (Section::Env, "Environment"), (Section::Params, "Params")];

#[component]
pub fn Settings() -> Html {
    let (store, live) = (use_store(), use_live());
    live.explained(&store, |Explanation { values, decision, .. }| {
        let of =
            |(kind, title)| section(title, values.iter().filter(|it| it.section == kind).map(|it| value(&store, it)));
        html! {
            <>
                {for SECTIONS.map(of)}
                <details>
                    <summary>{"The decision as JSON"}</summary>
                    <pre>{serde_json::to_string_pretty(decision).unwrap_or_default()}</pre>
                </details>
            </>
        }
    })
}

fn value(store: &Store, step: &ValueStep) -> Html {
    let link = |source: &Source| value_link(store, source);
    let note = |words: String, source: &Source| html!(<p class="hint">{prose(&words)}{" "}{link(source)}</p>);
    let written = |source: &Source| plain(&source.written).trim().replace('`', "'");
    let is_literal = written(&step.source) == plain(&step.value).trim();
    let formula = if is_literal { String::new() } else { format!("`{}` ", written(&step.source)) };
    // A param or a variable reaches the job just as it is, so it is shown so.
    let shown = if step.section == Section::Resources { amount(&step.value) } else { plain(&step.value) };
    html! {
        <li class="item">
            <div class="what">
                <div class="setting"><code title={plain(&step.value)}><b>{step.name.as_str()}</b>{" = "}{shown}</code></div>
                <p class="hint">{prose(&format!("{formula}from {}", step.source.by))}</p>
                {for step.clamp.iter().map(|it| note(format!("`{}` changed it from {}", it.key, amount(&it.from)), &it.source))}
                {for step.overrode.iter().map(|it| note(format!("over `{}` from {}", written(it), it.by), it))}
            </div>
            {link(&step.source)}
        </li>
    }
}
