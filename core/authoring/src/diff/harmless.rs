//! Proofs that an edited value can change no job. What is not proved here is searched for.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::MODEL_VARIABLES;
use allot_engine::rules::{Entity, Entry, Field, Kind, RuleSet, Tag, TagType};

use super::edit::{Edit, Key, RULE_ORDER, WHOLE};
use super::leaves::{Leaf, is_alike, leaves, section};
use crate::probe::{is_same_rule, live_entries};

pub(super) struct Prover<'a> {
    sides: [&'a RuleSet; 2],
    /// Each piece of code of both sides, once.
    code: Vec<Str>,
    /// For each written entry, the live entries that have it in them on either side.
    heirs: OrderedMap<(Kind, &'a Str), OrderedMap<&'a Str, ()>>,
    live: OrderedMap<(Kind, &'a Str), [Option<&'a Entry>; 2]>,
}

/// Whether the text has this name, and not only as a part of a longer one.
pub(super) fn has_word(text: &str, word: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word))
}

/// Every entry and rule as written.
pub(super) fn written(rules: &RuleSet) -> impl Iterator<Item = &Rc<Entity>> {
    rules.definitions().flat_map(|it| [&it.entity].into_iter().chain(it.rules.iter().map(|(_, rule)| rule)))
}

impl<'a> Prover<'a> {
    pub fn new(sides: [&'a RuleSet; 2]) -> Self {
        let mut prover = Self { sides, code: Vec::new(), heirs: Default::default(), live: Default::default() };
        let mut code = OrderedMap::<Str, ()>::default();
        for (side, rules) in sides.into_iter().enumerate() {
            code.extend(written(rules).flat_map(|entity| entity.code()).map(|code| (code.text.clone(), ())));
            for kind in Kind::SECTIONS {
                for entry in live_entries(rules, kind) {
                    prover.live.entry((kind, &entry.key)).or_default()[side] = Some(entry);
                    for definition in entry.lineage.iter() {
                        prover.heirs.entry((kind, &definition.key)).or_default().insert(&entry.key, ());
                    }
                }
            }
        }
        Self { code: code.into_keys().collect(), ..prover }
    }

    /// Finds the entries that the edit reaches, and which of its values are harmless.
    pub fn examine(&self, edit: &mut Edit) {
        if let Some(definition) = edit.definitions.iter().flatten().next() {
            let heirs = self.heirs.get(&(definition.entity.kind, &definition.key));
            edit.heirs = heirs.into_iter().flat_map(|heirs| heirs.keys()).map(|key| Str::clone(key)).collect();
            // A name that matches an abstract entry is refused. A template that is in use, or named as one, is not meant to match.
            let has_pattern = matches!(definition.entity.kind, Kind::Tool | Kind::Role | Kind::User);
            let is_whole = !edit.is_rule() && edit.keys.iter().any(|key| key.name == WHOLE);
            if edit.heirs.is_empty() && has_pattern && is_whole && !definition.key.starts_with('_') {
                return edit.heirs.push(definition.key.clone());
            }
        }
        for index in 0..edit.keys.len() {
            edit.keys[index].is_read = self.is_read(&edit.keys[index]);
            let proof = edit.keys[index].harmless.clone().or_else(|| self.proof(edit, &edit.keys[index]));
            edit.keys[index].harmless = proof;
        }
    }

    fn any_code(&self, test: &dyn Fn(&str) -> bool) -> bool {
        self.code.iter().any(|code| test(code))
    }

    fn is_read(&self, key: &Key) -> bool {
        let takes_all = |code: &str| {
            let table = section(&key.name);
            let uses = code
                .match_indices(table)
                .filter(|(at, _)| code[..*at].ends_with('.') && !code[..*at].ends_with("model."));
            // `"name" in entity.context` and `entity.context.get("name")` read only what they name.
            let mut uses = uses.map(|(at, _)| (&code[..at], &code[at + table.len()..]));
            let is_named = |(before, after): (&str, &str)| {
                ["['", "[\"", ".get('", ".get(\""].iter().any(|opening| after.starts_with(opening))
                    || before
                        .rsplit_once(" in ")
                        .is_some_and(|(name, of)| name.ends_with(['"', '\'']) && !of.contains(' '))
            };
            !uses.all(is_named)
                || ["locals", "globals", "vars", "eval", "getattr"]
                    .iter()
                    .any(|name| code.contains(&format!("{name}(")))
        };
        if key.leaves.iter().flatten().any(|leaf| leaf.is_unknown) {
            let uses = [".", "'", "\""].map(|opening| [opening, &key.name].concat());
            return self.any_code(&|code| has_word(code, &key.name) && uses.iter().any(|it| code.contains(it)));
        }
        MODEL_VARIABLES.contains(&key.own_name())
            || (!key.name.is_empty() && self.any_code(&|code| has_word(code, key.own_name())))
            || (section(&key.name) == "context" && self.any_code(&takes_all))
    }

    /// Whether code may look at entries of this kind that its job has not met.
    fn is_looked_up(&self, kind: Kind) -> bool {
        let looks = |code: &str| code.contains("mapper.") && (code.contains(kind.section()) || code.contains("lookup"));
        self.any_code(&looks)
    }

    fn proof(&self, edit: &Edit, key: &Key) -> Option<String> {
        let is_unknown =
            key.leaves.iter().any(Option::is_some) && key.leaves.iter().flatten().all(|leaf| leaf.is_unknown);
        if let [Some(old), Some(new)] = &key.leaves
            && old != new
            && old.is_reformatted(new)
        {
            return Some("only comments or blank lines differ".into());
        } else if is_unknown && !key.is_read {
            return Some("the format has no such key, and no code reads it".into());
        } else if section(&key.name) == "context" && !key.is_read {
            return Some("no code reads it".into());
        }
        let Some(kind) = edit.kind else {
            return (key.name == "resource_pool_store").then(|| "only a host reads it, and no decision does".into());
        };
        let is_never = |rule: &Rc<Entity>| {
            rule[Field::If].as_ref().is_some_and(|it| {
                matches!(it.form.unevaluated(), Data::Bool(false))
                    || it.code().is_some_and(|code| code.text.trim() == "False")
            })
        };
        let heirs: Vec<_> = edit.heirs.iter().filter_map(|key| self.live.get(&(kind, key))).collect();
        let parts = |[old, new]: &[Option<&'a Entry>; 2]| {
            [(0, *old), (1, *new)].map(|(side, entry)| part_in(edit, side, entry?))
        };
        if heirs.is_empty() {
            return (!self.is_looked_up(kind)).then(|| "unreachable: it is abstract, and nothing inherits it".into());
        } else if edit.is_rule()
            && key.name != "id"
            && heirs.iter().flat_map(|it| parts(it)).flatten().all(is_never)
            && heirs.iter().flat_map(|it| parts(it)).any(|it| it.is_some())
        {
            return Some("unreachable: its condition is `false`".into());
        } else if let Some(proof) = self.closed(edit, key, &heirs) {
            return Some(proof);
        }
        let is_whole = [WHOLE, RULE_ORDER, "inherits", "abstract"].contains(&key.name.as_str());
        let mut winner: Option<Leaf> = None;
        for heir in heirs {
            match parts(heir) {
                _ if key.name == "id" || heir.iter().any(Option::is_none) => return None,
                [None, None] => {}
                [Some(old), Some(new)] if is_whole => is_alike(old, new).then_some(())?,
                [Some(old), Some(new)] => {
                    let [old, new] = [old, new].map(|entity| leaves(entity).swap_remove(&key.name));
                    let is_overridden = [&old, &new].into_iter().enumerate().all(|(side, merged)| {
                        let own = key.leaves[side].as_ref().filter(|_| edit.part(side).is_some());
                        own.is_none_or(|own| {
                            own.span.is_some() && merged.as_ref().is_some_and(|it| it.span != own.span)
                        })
                    });
                    // Another edit may have changed the value that overrides this one.
                    let is_hidden = is_overridden
                        && new.is_some()
                        && (0..2).all(|side| edit.part(side).is_some() && key.leaves[side].is_some());
                    winner = winner.or((old == new || is_hidden).then_some(new)?);
                }
                _ => return None,
            }
        }
        let own = key.leaves[1].as_ref().filter(|_| edit.part(1).is_some());
        let place = winner.as_ref().and_then(|leaf| leaf.span).map(|span| self.sides[1].sources().place(span));
        let is_like_old = |winner: &Leaf| key.leaves.iter().flatten().all(|leaf| leaf == winner);
        Some(match winner.zip(place) {
            Some((winner, _)) if own.is_some_and(|own| own.span == winner.span) => "it had this value already".into(),
            Some((winner, place)) if is_like_old(&winner) => format!("the same value is set at {place}"),
            Some((_, place)) => format!("overridden at {place}"),
            None => "every entry that has it comes out as before".into(),
        })
    }

    /// Why no job can go to any of these destinations. Their limits and tags still show in messages.
    fn closed(&self, edit: &Edit, key: &Key, heirs: &[&[Option<&Entry>; 2]]) -> Option<String> {
        let is_setup = edit.is_rule() || ["params", "env", "resubmit", "runner", "tags"].contains(&section(&key.name));
        if edit.kind != Some(Kind::Destination) || !is_setup || self.is_looked_up(Kind::Destination) {
            return None;
        }
        let is_given = |wanted: &Tag| {
            let mut tags = self.sides.iter().flat_map(|rules| written(rules)).flat_map(|entity| entity.tags.all());
            wanted.name.starts_with("tool_type_")
                || tags.any(|tag| tag.name == wanted.name && tag.tag_type != TagType::Reject)
        };
        // A tag that a job rejects counts as one that it has, but then keeps it away all the same.
        let lacking =
            |entry: &&Entry| entry.entity.offered.of_type(TagType::Require).find(|tag| !is_given(tag)).cloned();
        let tags: Vec<Tag> = heirs.iter().flat_map(|heir| heir.iter().flatten()).map(lacking).collect::<Option<_>>()?;
        // An `execute` that touches tags may give a job any.
        let mut executes =
            self.sides.iter().flat_map(|rules| written(rules)).filter_map(|it| it[Field::Execute].as_ref()?.code());
        let changes_tags = executes.any(|code| code.text.contains("_tags"))
            || self.any_code(&|code| {
                ["SchedulingTags", "tpv_tags =", ".require", ".prefer", ".accept"]
                    .iter()
                    .any(|it| has_word(code, it) || code.contains(&format!("tags{it}")))
            });
        let tag = tags.first().filter(|_| !changes_tags)?;
        Some(format!("unreachable: it requires the tag `{}`, which nothing gives to a job", tag.name))
    }
}

/// The merged entry, or the edited rule as that entry has it.
fn part_in<'e>(edit: &Edit, side: usize, entry: &'e Entry) -> Option<&'e Rc<Entity>> {
    if !edit.is_rule() {
        return Some(&entry.entity);
    }
    let written = edit.rules[side].as_ref().or(edit.rules[1 - side].as_ref().filter(|rule| rule.has_written_id))?;
    let is_it = |rule: &&Rc<Entity>| {
        is_same_rule(rule, written) && (edit.rules[side].is_some() || rule.id.text() == written.id.text())
    };
    entry.entity.rules().iter().map(|(_, rule)| rule).find(is_it)
}
