//! Finds the serialisable types in a crate's source. Reading the source, rather than deriving a trait, keeps
//! TypeScript out of the engine's code and out of its build.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Item, Lit, Meta, Token, Type, UseTree};

pub struct Definition {
    pub name: String,
    pub file: Rc<File>,
    /// A struct, an enum, an alias, or an `impl Serialize`.
    pub item: Item,
}

pub struct File {
    pub path: PathBuf,
    /// The top-level module.
    pub module: String,
    /// The path of each `use`.
    pub imports: Vec<Vec<String>>,
}

pub fn read(sources: &Path) -> Result<Vec<Definition>, Box<dyn Error>> {
    let (mut definitions, mut paths) = (Vec::new(), vec![sources.to_owned()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() && !path.ends_with("tests") {
            paths.extend(fs::read_dir(&path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?);
            paths.sort();
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let items = syn::parse_file(&fs::read_to_string(&path)?)?.items;
            let mut imports = Vec::new();
            for item in &items {
                if let Item::Use(import) = item {
                    flatten(&import.tree, &[], &mut imports);
                }
            }
            let module = path.iter().skip_while(|part| *part != "src").nth(1).unwrap_or_default().to_string_lossy();
            let file = Rc::new(File { module: module.replace(".rs", ""), path: path.clone(), imports });
            let define = |item| Some(Definition { name: serialisable_name(&item)?, file: file.clone(), item });
            definitions.extend(items.into_iter().filter_map(define));
        }
    }
    Ok(definitions)
}

fn flatten(tree: &UseTree, above: &[String], imports: &mut Vec<Vec<String>>) {
    let with = |name: &syn::Ident| [above, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &with(&path.ident), imports),
        UseTree::Name(name) => imports.push(with(&name.ident)),
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, above, imports)),
        UseTree::Rename(_) | UseTree::Glob(_) => {}
    }
}

fn serialisable_name(item: &Item) -> Option<String> {
    let derives = |attributes| Options::of(attributes, "derive").has("Serialize");
    let last = |path: &syn::Path| path.segments.last().map(|segment| segment.ident.to_string());
    match item {
        Item::Struct(item) if derives(&item.attrs) => Some(item.ident.to_string()),
        Item::Enum(item) if derives(&item.attrs) => Some(item.ident.to_string()),
        Item::Type(item) => Some(item.ident.to_string()),
        Item::Impl(item) if last(&item.trait_.as_ref()?.1)? == "Serialize" => match &*item.self_ty {
            Type::Path(target) => last(&target.path),
            _ => None,
        },
        _ => None,
    }
}

/// What stands in the brackets of every attribute of one name.
pub struct Options(Vec<Meta>);

impl Options {
    pub fn of(attributes: &[Attribute], name: &str) -> Self {
        let named = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
        let parse = |attribute: &Attribute| attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
        Self(named.flat_map(parse).flatten().collect())
    }

    fn find(&self, key: &str) -> Option<&Meta> {
        self.0.iter().find(|meta| meta.path().segments.last().is_some_and(|last| last.ident == key))
    }

    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        text_of(self.find(key)?)
    }
}

fn text_of(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

pub fn documentation(attributes: &[Attribute]) -> String {
    let comments = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    comments.filter_map(|comment| text_of(&comment.meta)).collect::<String>().trim().to_owned()
}
