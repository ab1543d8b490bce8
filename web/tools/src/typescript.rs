//! TypeScript declarations for the JSON that serde writes.

use syn::ext::IdentExt;
use syn::{Attribute, Fields, GenericArgument, Item, ItemEnum, PathArguments, Type};

use crate::rust::{Definition, File, Options, documentation};

const HEADER: &str = "// Generated from the engine's Rust types.\n
import type { Job } from \"../package/src/job.js\";\n
/** Any JSON value. */
export type Data = null | boolean | number | string | Data[] | { [key: string]: Data };\n";

/// `roots` is `web/package/types.txt`, which describes itself.
pub fn generate(definitions: &[Definition], roots: &str) -> Result<String, String> {
    let lines = || roots.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let written_as = lines().filter_map(|line| line.split_once(" = ")).collect();
    let mut writer = Writer { definitions, written_as, named: Vec::new() };
    for root in lines().filter(|line| !line.contains(" = ")) {
        let (path, name) = root.split_once(" as ").map_or((root, None), |(path, name)| (path, Some(name)));
        let found = definitions.iter().find(|it| format!("{}::{}", it.file.module, it.name) == path);
        let found = found.ok_or_else(|| format!("no serialisable type `{path}`"))?;
        writer.named.push((found, name.unwrap_or(&found.name).to_owned()));
    }
    let (mut out, mut done) = (HEADER.to_owned(), 0);
    while let Some((definition, name)) = writer.named.get(done).cloned() {
        let (attributes, body) = writer.body(definition).map_err(|problem| format!("{name}: {problem}"))?;
        out += &format!("\n{}export type {name} = {body};\n", comment(attributes, ""));
        done += 1;
    }
    Ok(out)
}

struct Writer<'a> {
    definitions: &'a [Definition],
    /// For a function named by `serialize_with`, the Rust type that it writes as.
    written_as: Vec<(&'a str, &'a str)>,
    /// The types to declare, and their TypeScript names.
    named: Vec<(&'a Definition, String)>,
}

impl<'a> Writer<'a> {
    fn body(&mut self, Definition { item, file, .. }: &'a Definition) -> Result<(&'a [Attribute], String), String> {
        Ok(match item {
            Item::Struct(item) => (&item.attrs, self.fields(&item.fields, &Options::of(&item.attrs, "serde"), file)?),
            Item::Enum(item) => (&item.attrs, self.variants(item, file)?),
            Item::Type(item) => (&item.attrs, self.type_of(&item.ty, file)?),
            _ => (&[], "Data".into()),
        })
    }

    fn fields(&mut self, fields: &Fields, container: &Options, file: &File) -> Result<String, String> {
        let (mut keys, mut parts) = (String::new(), Vec::new());
        for field in fields {
            let options = Options::of(&field.attrs, "serde");
            if options.has("skip") || options.has("skip_serializing") {
                continue;
            }
            let value = match options.text("serialize_with").or(options.text("with")) {
                Some(function) => {
                    let path = format!("{}::{function}", file.module);
                    let rust =
                        self.written_as.iter().find(|(known, _)| *known == path).map_or("Data", |(_, rust)| rust);
                    self.type_of(&syn::parse_str(rust).map_err(|error| format!("{rust}: {error}"))?, file)?
                }
                None => self.type_of(&field.ty, file)?,
            };
            let Some(name) = field.ident.as_ref().filter(|_| !container.has("transparent")) else {
                parts.push(value);
                continue;
            };
            let present = value.strip_suffix(" | null");
            if options.has("flatten") {
                parts.push(present.map_or(value.clone(), |inner| format!("Partial<{inner}>")));
                continue;
            }
            let name = wire_name(name, &options, container)?;
            let entry = match options.has("skip_serializing_if") {
                true => format!("{name:?}?: {}", present.unwrap_or(&value)),
                false => format!("{name:?}: {value}"),
            };
            keys += &format!("{}  {entry};\n", comment(&field.attrs, "  "));
        }
        parts.extend((!keys.is_empty()).then(|| format!("{{\n{keys}}}")));
        Ok(match fields {
            _ if parts.is_empty() => "unknown".into(),
            Fields::Unnamed(_) if parts.len() > 1 => format!("[{}]", parts.join(", ")),
            _ => parts.join(" & "),
        })
    }

    fn variants(&mut self, item: &ItemEnum, file: &File) -> Result<String, String> {
        let (container, mut out) = (Options::of(&item.attrs, "serde"), String::new());
        for variant in &item.variants {
            let options = Options::of(&variant.attrs, "serde");
            let name = wire_name(&variant.ident, &options, &container)?;
            let content = Some(self.fields(&variant.fields, &options, file)?).filter(|_| !variant.fields.is_empty());
            let shape = match (container.text("tag"), container.text("content"), content) {
                (_, _, content) if container.has("untagged") || options.has("untagged") => {
                    content.unwrap_or("null".into())
                }
                (Some(tag), _, None) => format!("{{ {tag}: {name:?} }}"),
                (Some(tag), Some(key), Some(content)) => format!("{{ {tag}: {name:?}; {key}: {content} }}"),
                (Some(tag), None, Some(content)) => format!("({{ {tag}: {name:?} }} & {content})"),
                (None, _, Some(content)) => format!("{{ {name:?}: {content} }}"),
                (None, _, None) => format!("{name:?}"),
            };
            out += &format!("\n{}  | {shape}", comment(&variant.attrs, "  "));
        }
        Ok(out)
    }

    fn type_of(&mut self, rust: &Type, file: &File) -> Result<String, String> {
        let path = match rust {
            Type::Path(path) => &path.path.segments,
            Type::Reference(inner) => return self.type_of(&inner.elem, file),
            Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
                return Ok(format!("Array<{}>", self.type_of(elem, file)?));
            }
            Type::Tuple(tuple) => return Ok(format!("[{}]", self.types_of(tuple.elems.iter(), file)?.join(", "))),
            _ => return Err("a kind of type that has no JSON form".into()),
        };
        let arguments = path.last().into_iter().flat_map(|last| match &last.arguments {
            PathArguments::AngleBracketed(arguments) => arguments.args.iter().collect(),
            _ => Vec::new(),
        });
        let arguments = arguments.filter_map(|it| if let GenericArgument::Type(it) = it { Some(it) } else { None });
        let path: Vec<String> = path.iter().map(|segment| segment.ident.to_string()).collect();
        Ok(match (path[path.len() - 1].as_str(), self.types_of(arguments, file)?.as_slice()) {
            ("bool", _) => "boolean".into(),
            ("u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" | "f32" | "f64", _) => "number".into(),
            ("Str" | "String" | "str" | "char", _) => "string".into(),
            (declared @ ("Data" | "Job"), _) => declared.into(),
            ("Box" | "Rc" | "Cow", [inner]) => inner.clone(),
            ("Option", [inner]) => format!("{inner} | null"),
            ("Vec" | "BTreeSet", [inner]) => format!("Array<{inner}>"),
            ("OrderedMap" | "BTreeMap", [_, value]) => format!("{{ [key: string]: {value} }}"),
            _ => self.name_of(&path, file)?,
        })
    }

    fn types_of<'t>(&mut self, types: impl Iterator<Item = &'t Type>, file: &File) -> Result<Vec<String>, String> {
        types.map(|rust| self.type_of(rust, file)).collect()
    }

    /// Finds the type that `file` means by `path`, and lists it to be declared.
    fn name_of(&mut self, path: &[String], file: &File) -> Result<String, String> {
        let name = &path[path.len() - 1];
        let import = file.imports.iter().find(|import| import.last() == path.first());
        let mentions = |module| path.contains(module) || import.is_some_and(|import| import.contains(module));
        let candidates = self.definitions.iter().filter(|definition| definition.name == *name);
        let nearness = |it: &&'a Definition| {
            (it.file.path == file.path && path.len() == 1, mentions(&it.file.module), it.file.module == file.module)
        };
        let found = candidates.max_by_key(nearness).ok_or_else(|| format!("no serialisable type `{name}`"))?;
        if let Some((_, known)) = self.named.iter().find(|(definition, _)| std::ptr::eq(*definition, found)) {
            return Ok(known.clone());
        }
        let is_taken = self.named.iter().any(|(_, taken)| taken == name);
        let (initial, rest) = found.file.module.split_at(1);
        let name = if is_taken { format!("{}{rest}{name}", initial.to_uppercase()) } else { name.clone() };
        self.named.push((found, name.clone()));
        Ok(name)
    }
}

fn wire_name(name: &syn::Ident, own: &Options, container: &Options) -> Result<String, String> {
    let name = name.unraw().to_string();
    let joined = |separator| {
        let words = name.replace('_', separator).char_indices().fold(String::new(), |words, (at, letter)| {
            format!("{words}{}{letter}", if at > 0 && letter.is_uppercase() { separator } else { "" })
        });
        words.to_lowercase()
    };
    match (own.text("rename"), container.text("rename_all").as_deref()) {
        (Some(name), _) => Ok(name),
        (_, None) => Ok(name),
        (_, Some("lowercase")) => Ok(name.to_lowercase()),
        (_, Some("snake_case")) => Ok(joined("_")),
        (_, Some("kebab-case")) => Ok(joined("-")),
        (_, Some(other)) => Err(format!("`rename_all = \"{other}\"` is not supported")),
    }
}

fn comment(attributes: &[Attribute], indent: &str) -> String {
    let text = documentation(attributes).replace("*/", "*\\/");
    if text.is_empty() { text } else { format!("{indent}/** {text} */\n") }
}
