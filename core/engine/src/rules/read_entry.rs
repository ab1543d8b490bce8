//! Reads one entry or rule, accepting and refusing what TPV's models do.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::{Content, Node};
use allot_base::source::{Problem, did_you_mean};
use allot_lang::script::{Mode, ops};
use allot_lang::value::Name;

use super::coerce;
use super::entity::Entity;
use super::env::{Env, EnvItem};
use super::field::{Field, Kind, Shape};
use super::id::Id;
use super::read_file::{Definition, Reader, plain_setting, written};
use super::setting::{Form, Origin, Setting, value_of_data, value_of_node};
use super::table::Table;
use super::tags::{MOST_TAGS, Tag, TagType, Tags};

impl Reader<'_> {
    pub fn definition(&mut self, kind: Kind, key: Str, key_node: &Node, body: &Node) -> Definition {
        let mut entity = Entity::new(kind, key.clone(), key_node.span);
        if body.is_null() {
            let message = format!("the {} entry `{key}` has no body", kind.noun());
            self.error("empty-entry", key_node.span, message, "indent its settings under it, write `{}`, or remove it");
        } else {
            self.fill(&mut entity, key_node, body);
        }
        if kind == Kind::Destination {
            self.imply_destination_keys(&mut entity, body);
        }
        entity.id = Id::Text(key.clone());
        let mut rules = Vec::new();
        let mut by_key: OrderedMap<Name, Rc<Entity>> = OrderedMap::default();
        let owner = Rc::new((kind, key.clone()));
        for (label, node) in body.entry("rules").map(|(key, value)| self.rule_nodes(key, value)).unwrap_or_default() {
            let Some(rule) = self.rule(node, &owner) else { continue };
            by_key.insert(Name::new(label.unwrap_or_else(|| rule.id.text())), rule.clone());
            rules.push((node.clone(), rule));
        }
        entity.set_rules(by_key.into_iter().collect());
        Definition { key, key_node: key_node.clone(), body: body.clone(), entity: Rc::new(entity), rules }
    }

    /// A destination always has a name and `tags` of its own, so neither is ever inherited.
    fn imply_destination_keys(&mut self, entity: &mut Entity, body: &Node) {
        if entity.filled(Field::DestinationName).is_none() {
            let id = body.get("id").and_then(Node::as_str).filter(|id| !id.is_empty());
            let name = id.map_or_else(|| entity.id.text(), Str::from);
            let form = Form::code(&name, Mode::Template, self.language, entity.span);
            entity[Field::DestinationName] = Some(Setting::new(name.into(), form, Origin::Implied));
        }
        entity[Field::HandlerTags].get_or_insert_with(|| Setting::fixed(Data::list([]), Origin::Implied));
    }

    fn rule_nodes<'n>(&mut self, key: &Node, rules: &'n Node) -> Vec<(Option<Str>, &'n Node)> {
        match &rules.content {
            Content::List(items) => items.iter().map(|item| (None, item)).collect(),
            Content::Map(_) if rules.get("if").is_none() => {
                self.mapping(key, rules).into_iter().map(|(label, _, rule)| (Some(label), rule)).collect()
            }
            _ => {
                self.wrong_type(key, rules, "a sequence of rules, each starting with `- `");
                Vec::new()
            }
        }
    }

    fn rule(&mut self, node: &Node, owner: &Rc<(Kind, Str)>) -> Option<Rc<Entity>> {
        let Some(keys) = node.as_map() else {
            let message = format!("a rule is a mapping, but this is {}", node.kind());
            self.error("wrong-type", node.span, message, "start it with `- if:`");
            return None;
        };
        let written_id = node.get("id").map(Node::key_text);
        *self.unnamed_rules += usize::from(written_id.is_none());
        let id = written_id.clone().unwrap_or_else(|| format!("tpv_rule_{}", self.unnamed_rules).into());
        let mut rule = Entity::new(Kind::Rule, id, node.span);
        (rule.owner, rule.has_written_id) = (Some(owner.clone()), written_id.is_some());
        self.fill(&mut rule, node, node);
        if node.get("if").is_none() {
            let span = keys.first().map_or(node.span, |(key, _)| key.span);
            self.error("missing-condition", span, "this rule has no `if`", "write `if: true` to always apply it");
        }
        rule[Field::If].is_some().then(|| Rc::new(rule))
    }

    fn fill(&mut self, entity: &mut Entity, entry_key: &Node, body: &Node) {
        let (kind, mut extras, mut has_machine_keys) = (entity.kind, Vec::new(), false);
        for (name, key, value) in self.mapping(entry_key, body) {
            if let Some(field) = Field::named(&name).filter(|field| field.is_key_of(kind)) {
                entity[field] = self.field(field, key, value);
                continue;
            }
            match name.as_str() {
                "id" if value.as_str().is_none() => self.wrong_type(key, value, "text"),
                "id" => {}
                "rules" if kind != Kind::Rule => {}
                "abstract" => match coerce::truth(&value.to_data()) {
                    Some(flag) => entity.is_abstract = flag,
                    None => self.wrong_type(key, value, "true or false"),
                },
                "env" | "params" | "context" if value.is_null() => {}
                "env" => entity.env = self.env(key, value),
                "params" => entity.params = self.templates(key, value),
                "context" => entity.context = self.variables(key, value),
                "resubmit" => entity.resubmit = self.resubmit(key, value),
                "scheduling" if matches!(kind, Kind::Destination | Kind::Pool) => {
                    entity.offered = self.tags(kind, key, value)
                }
                "scheduling" => entity.tags = self.tags(kind, key, value),
                "oversize" if kind == Kind::Pool => self.oversize(entity, key, value),
                name if super::machine::keys(kind).contains(&name) => has_machine_keys = true,
                _ => {
                    self.unknown_key(key, &format!("in a {}", kind.noun()), body, &mut kind.keys());
                    extras.push((Name::new(name), plain_setting(key, value)));
                }
            }
        }
        if has_machine_keys {
            self.machine_keys(entity, body);
        }
        if !extras.is_empty() {
            entity.extras = extras.into_iter().collect();
        }
    }

    fn field(&mut self, field: Field, key: &Node, node: &Node) -> Option<Rc<Setting>> {
        if node.is_null() && field.is_nullable() {
            // Under `oversize`, unlike elsewhere, a written null does clear what is inherited.
            return field.is_oversize_key().then(|| Setting::fixed(Data::Null, written(key, node)));
        }
        let (data, origin) = (node.to_data(), written(key, node));
        let fixed = |data: Option<Data>| data.map(|data| Setting::fixed(data, origin));
        let code = |mode| {
            let Data::Str(text) = &data else { return None };
            Some(Setting::new(text.clone().into(), Form::code(text, mode, self.language, node.span), origin))
        };
        let flag = || fixed(coerce::flag(&data).map(Data::Bool));
        let (setting, wanted) = match field.shape() {
            Shape::Amount => {
                (code(Mode::Expression).or_else(|| fixed(coerce::number(&data))), "a number or an expression")
            }
            Shape::Number => (fixed(coerce::number(&data)), "a number"),
            Shape::Whole => (fixed(coerce::whole(&data)), "a whole number"),
            Shape::Flag => (flag(), "true or false"),
            Shape::Text => (fixed(data.as_str().map(Data::from)), "text"),
            Shape::Condition => (code(Mode::Expression).or_else(flag), "an expression, true or false"),
            Shape::Expression => (code(Mode::Expression), "code, as text"),
            Shape::Statements => (code(Mode::Statements), "code, as text"),
            Shape::Template => (code(Mode::Template), "text"),
            Shape::Templates => {
                node.as_list().unwrap_or_default().iter().for_each(|item| drop(self.text(key, item)));
                (node.as_list().map(|_| self.template_setting(key, node)), "a list")
            }
        };
        if setting.is_none() {
            self.wrong_type(key, node, wanted);
        }
        setting
    }

    fn text(&mut self, key: &Node, value: &Node) -> Option<Str> {
        if value.as_str().is_none() {
            self.wrong_type(key, value, "text");
        }
        value.as_str().map(|_| value.key_text())
    }

    fn template_setting(&self, key: &Node, value: &Node) -> Rc<Setting> {
        Setting::new(value_of_node(value), Form::templates(value, self.language), written(key, value))
    }

    fn templates(&mut self, key: &Node, mapping: &Node) -> Table {
        let entries = self.mapping(key, mapping).into_iter();
        entries.map(|(name, key, value)| (Name::new(name), self.template_setting(key, value))).collect()
    }

    fn resubmit(&mut self, key: &Node, mapping: &Node) -> Table {
        let mut table = Vec::new();
        for (name, key, handler) in self.mapping(key, mapping) {
            let mut entries = Vec::new();
            for (_, key, value) in self.mapping(key, handler) {
                match value.scalar() {
                    None => self.wrong_type(key, value, "text or a number"),
                    Some(Data::Bool(flag)) => {
                        let content = Content::Scalar(Data::Int(i64::from(*flag)));
                        entries.push((key.clone(), Node { content, ..value.clone() }));
                    }
                    Some(_) => entries.push((key.clone(), value.clone())),
                }
            }
            let handler = Node { content: Content::Map(entries.into()), ..handler.clone() };
            table.push((Name::new(name), self.template_setting(key, &handler)));
        }
        table.into_iter().collect()
    }

    fn env(&mut self, key: &Node, env: &Node) -> Env {
        let Some(items) = env.as_list() else {
            let variables = self.mapping(key, env).into_iter();
            return variables.map(|(name, key, value)| self.env_variable(name, key, value)).collect();
        };
        let items = items.iter().map(|item| {
            self.mapping(key, item).into_iter().for_each(|(_, key, value)| drop(self.text(key, value)));
            EnvItem::new(self.template_setting(item, item))
        });
        items.collect()
    }

    /// In the mapping form, any value is turned into text as Python prints it.
    fn env_variable(&self, name: Str, key: &Node, value: &Node) -> EnvItem {
        let text = match value.scalar() {
            Some(Data::Str(text)) => text.clone(),
            _ => ops::text(&mut Default::default(), &value_of_node(value)).unwrap_or_default(),
        };
        let parts = [("name", name, key.span), ("value", text, value.span)];
        let forms = parts
            .iter()
            .map(|(part, text, span)| ((*part).into(), Form::code(text, Mode::Template, self.language, *span)));
        let form = Form::map(forms.collect());
        EnvItem::new(Setting::new(value_of_data(&form.unevaluated()), form, written(key, value)))
    }

    fn tags(&mut self, kind: Kind, key: &Node, scheduling: &Node) -> Tags {
        let (mut tags, mut nulls) = (Vec::new(), [false; 4]);
        for (name, key, list) in self.mapping(key, scheduling) {
            let Some(tag_type) = TagType::named(&name) else {
                self.unknown_key(key, "in `scheduling`", scheduling, &mut TagType::ALL.into_iter().map(TagType::key));
                continue;
            };
            if list.as_list().is_none() && !list.is_null() {
                self.wrong_type(key, list, "a list");
            }
            nulls[tag_type as usize] = list.is_null();
            let items = list.as_list().unwrap_or_default();
            if kind == Kind::Pool && matches!(tag_type, TagType::Prefer | TagType::Accept) && !items.is_empty() {
                let message = format!("`{name}` has no meaning on a pool");
                self.error("pool-tags", key.span, message, "a pool selects its jobs with `require` and `reject`");
            }
            let tag =
                |item: &Node| Some(Tag { name: Name::new(self.text(key, item)?), tag_type, span: Some(item.span) });
            tags.extend(items.iter().filter_map(tag));
        }
        if tags.len() > MOST_TAGS {
            self.error("limit", key.span, format!("more than {MOST_TAGS} tags on one entry"), "use fewer");
            tags.clear();
        }
        let mut tags = Tags::new(tags);
        tags.nulls = nulls;
        if let Some((second, first)) = tags.repeated() {
            let (name, lists) = (&first.name, [first.tag_type.key(), second.tag_type.key()]);
            let message = match lists {
                [one, other] if one == other => format!("the tag `{name}` is in `{one}` twice"),
                [one, other] => format!("the tag `{name}` is in both `{one}` and `{other}`"),
            };
            self.error("repeated-tag", first.span.max(second.span).unwrap_or(key.span), message, "keep one of them");
        }
        tags
    }

    fn oversize(&mut self, pool: &mut Entity, key: &Node, policy: &Node) {
        let known = || Field::ALL.iter().copied().filter(|field| field.is_oversize_key());
        for (name, key, value) in self.mapping(key, policy) {
            if let Some(field) = known().find(|field| field.key() == name) {
                pool[field] = self.field(field, key, value);
                continue;
            }
            let problem = Problem::error("unknown-key", key.span, format!("unknown key `{name}` in `oversize`"));
            self.problems.push(problem.help("remove it").maybe_help(did_you_mean(&name, known().map(Field::key))));
        }
    }
}
