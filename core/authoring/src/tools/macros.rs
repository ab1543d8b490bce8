//! Imports, macros, yields and tokens, expanded in the same order as by Galaxy's `xml_macros.py`.

use allot_base::limits;
use allot_base::prelude::*;

use super::xml::{Element, Read, too_deep};

type Tokens = OrderedMap<Str, Str>;

/// Gives the root of the file that an `<import>` names.
pub(super) type Import<'a> = &'a mut dyn FnMut(&Element) -> Read<Rc<Element>>;

/// What an element costs to copy, in bytes, and each of its attributes.
const ELEMENT_WORK: usize = 96;
const ATTRIBUTE_WORK: usize = 32;

pub(super) fn expand(mut root: Element, import: Import) -> Read<Element> {
    let Some(position) = root.children.iter().position(|child| child.tag == "macros") else { return Ok(root) };
    let mut expander = Expander::default();
    expander.load(&root.children.remove(position), import, &mut Vec::new())?;
    let mut tokens = core::mem::take(&mut expander.tokens);
    expander.nest(&mut tokens, &root)?;
    if !(expander.macros.is_empty() && tokens.is_empty()) {
        expander.expand_inside(&mut root, 0)?;
    }
    expander.substitute(&mut root, &tokens)?;
    Ok(root)
}

#[derive(Default)]
struct Expander {
    tokens: Tokens,
    macros: OrderedMap<Str, Rc<Element>>,
    /// The macros that are being expanded, outermost first.
    open: Vec<Str>,
    work: usize,
}

impl Expander {
    fn charge(&mut self, work: usize, at: &Element) -> Read<()> {
        self.work = self.work.saturating_add(work);
        if self.work <= limits::MACRO_WORK {
            return Ok(());
        }
        let message = format!("the tool's macros expand to more than the limit of {} MiB", limits::MACRO_WORK >> 20);
        Err(at.fault(message, "look for a macro that expands itself, or for ones that multiply each other"))
    }

    /// A later definition replaces an earlier one, and a file's own come after all that it imports.
    fn load(&mut self, holder: &Element, import: Import, importing: &mut Vec<Str>) -> Read<()> {
        self.charge(ELEMENT_WORK * (1 + holder.children.len()), holder)?;
        for line in holder.all("import") {
            if importing.contains(&line.text) {
                return Err(line.fault(format!("`{}` is imported in a loop", line.text), "remove one of the imports"));
            }
            if importing.len() >= limits::NESTING {
                return Err(too_deep(&line.file, line.line));
            }
            self.charge(line.text.len() * (1 + importing.len()), line)?;
            importing.push(line.text.clone());
            let imported = import(line)?;
            self.load(&imported, import, importing)?;
            importing.pop();
        }
        let typed = holder.all("macro").map(|it| (it.get("type").map_or("xml", Str::as_str), it));
        for (kind, definition) in typed.chain(holder.children.iter().map(|it| (it.tag.as_str(), it))) {
            if kind == "token" || kind == "xml" {
                let name = definition.require("name")?.clone();
                self.charge(name.len(), definition)?;
                if kind == "token" {
                    self.tokens.insert(name, definition.text.clone());
                } else {
                    let copy = self.copy(definition, 0)?;
                    self.macros.insert(name, Rc::new(copy));
                }
            }
        }
        Ok(())
    }

    /// Puts each token into the values of the others.
    fn nest(&mut self, tokens: &mut Tokens, root: &Element) -> Read<()> {
        for index in 0..tokens.len() {
            let Some((name, value)) = tokens.get_index(index).map(|(name, value)| (name.clone(), value.clone())) else {
                break;
            };
            if value.contains(name.as_str()) {
                return Err(root.fault(format!("the token `{name}` contains itself"), "give one of them another name"));
            }
            for other in tokens.values_mut() {
                *other = self.replaced(other, &name, &value, root)?;
            }
        }
        Ok(())
    }

    fn replaced(&mut self, text: &Str, name: &str, value: &str, at: &Element) -> Read<Str> {
        // Looking costs much less than copying.
        self.charge(1 + text.len() / 16, at)?;
        if text.len() < name.len() || !text.contains(name) {
            return Ok(text.clone());
        }
        self.charge(text.matches(name).count().saturating_mul(value.len()).saturating_add(text.len()), at)?;
        Ok(text.replace(name, value).into())
    }

    fn with_tokens(&mut self, text: &Str, tokens: &Tokens, at: &Element) -> Read<Str> {
        tokens.iter().try_fold(text.clone(), |text, (name, value)| self.replaced(&text, name, value, at))
    }

    fn substitute(&mut self, element: &mut Element, tokens: &Tokens) -> Read<()> {
        if !element.text.is_empty() {
            element.text = self.with_tokens(&element.text, tokens, element)?;
        }
        for index in 0..element.attributes.len() {
            let (key, value) = &element.attributes[index];
            // Nothing reads these, and they are most of a tool's text.
            if element.tag == "expand" || !matches!(key.as_str(), "label" | "help" | "title") {
                element.attributes[index] =
                    (self.with_tokens(key, tokens, element)?, self.with_tokens(value, tokens, element)?);
            }
        }
        element.children.iter_mut().try_for_each(|child| self.substitute(child, tokens))
    }

    fn copy(&mut self, element: &Element, depth: usize) -> Read<Element> {
        self.charge(ELEMENT_WORK + ATTRIBUTE_WORK * element.attributes.len(), element)?;
        if depth > limits::NESTING {
            return Err(too_deep(&element.file, element.line));
        }
        let Element { tag, attributes, text, children, file, line } = element;
        let children = children.iter().map(|child| self.copy(child, depth + 1)).collect::<Read<_>>()?;
        let (tag, attributes, text, file) = (tag.clone(), attributes.clone(), text.clone(), file.clone());
        Ok(Element { tag, attributes, text, children, file, line: *line })
    }

    /// Replaces each `<expand>` below `parent`, in document order, until none is left.
    fn expand_inside(&mut self, parent: &mut Element, depth: usize) -> Read<()> {
        if depth > limits::NESTING {
            return Err(too_deep(&parent.file, parent.line));
        }
        let mut waiting: Vec<Element> = parent.children.drain(..).rev().collect();
        while let Some(mut child) = waiting.pop() {
            self.charge(ATTRIBUTE_WORK, &child)?;
            if child.tag == "expand" {
                waiting.extend(self.instance(&child, depth)?.into_iter().rev());
            } else {
                self.expand_inside(&mut child, depth + 1)?;
                parent.children.push(child);
            }
        }
        Ok(())
    }

    /// What one `<expand>` stands for. As in Galaxy, one at the top of the macro's body is left for the caller.
    fn instance(&mut self, call: &Element, depth: usize) -> Read<Vec<Element>> {
        let name = call.require("macro")?;
        self.charge(name.len() * (1 + self.open.len()), call)?;
        if self.open.contains(name) {
            return Err(call.fault(format!("the macro `{name}` expands itself"), "Galaxy cannot load it either"));
        }
        let Some(definition) = self.macros.get(name).cloned() else {
            return Err(call.fault(format!("there is no macro named `{name}`"), "define it, or import its file"));
        };
        let mut body = self.copy(&definition, depth)?;
        for token in call.all("token") {
            let name = token.require("name")?;
            if !self.fill_yields(&mut body, Some(name), &Vec::from_iter(&token.children), depth)? {
                return Err(token.fault(format!("the macro has no yield named `{name}`"), "name one that it has"));
            }
        }
        let unnamed: Vec<&Element> = call.children.iter().filter(|child| child.tag != "token").collect();
        self.fill_yields(&mut body, None, &unnamed, depth)?;
        let arguments = self.arguments(&definition, call)?;
        self.open.push(name.clone());
        for child in &mut body.children {
            self.substitute(child, &arguments)?;
            self.expand_inside(child, depth + 1)?;
        }
        self.open.pop();
        Ok(body.children)
    }

    /// Replaces the yields of this name, or all of them, and says whether there was one.
    fn fill_yields(&mut self, parent: &mut Element, name: Option<&Str>, with: &[&Element], depth: usize) -> Read<bool> {
        let mut has_yield = false;
        for mut child in core::mem::take(&mut parent.children) {
            self.charge(ATTRIBUTE_WORK, &child)?;
            if child.tag == "yield" && name.is_none_or(|name| child.get("name") == Some(name)) {
                has_yield = true;
                for element in with {
                    parent.children.push(self.copy(element, depth + 1)?);
                }
            } else {
                has_yield |= self.fill_yields(&mut child, name, with, depth + 1)?;
                parent.children.push(child);
            }
        }
        Ok(has_yield)
    }

    /// The macro's own tokens: those listed in `tokens` must be given, and each `token_NAME` has a default.
    fn arguments(&mut self, definition: &Element, call: &Element) -> Read<Tokens> {
        let mut defaults = OrderedMap::<&str, Option<&Str>>::default();
        for (key, value) in &definition.attributes {
            self.charge(key.len() + value.len(), call)?;
            if key == "tokens" {
                defaults.extend(value.split(',').map(|name| (name, None)));
            } else if let Some(name) = key.strip_prefix("token_") {
                defaults.insert(name, Some(value));
            }
        }
        let quote = definition.get("token_quote").map_or("@", Str::as_str);
        self.charge(defaults.len().saturating_mul(call.attributes.len() + 2 * quote.len() + ATTRIBUTE_WORK), call)?;
        let argument = |(name, default): (&str, Option<&Str>)| match call.get(name).or(default) {
            Some(value) => Ok((format!("{quote}{}{quote}", name.to_uppercase()).into(), value.clone())),
            None => Err(call.fault(format!("the macro needs a value for `{name}`"), "give it as an attribute")),
        };
        defaults.into_iter().map(argument).collect()
    }
}
