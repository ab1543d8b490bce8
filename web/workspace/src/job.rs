//! The job document as the form sees it. Each edit changes its own keys and keeps all the others.

use serde_yaml::{Mapping, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobDocument(Value);

/// Keys that may be written short, as in `tool: bwa`, and the key that the short form stands for.
const SHORT_FORMS: [(&str, &str); 2] = [("tool", "id"), ("user", "email")];

impl JobDocument {
    pub fn parse(yaml: &str) -> Result<Self, String> {
        let mut root = match serde_yaml::from_str(yaml).map_err(|error| error.to_string())? {
            Value::Null => Value::Mapping(Mapping::new()),
            root @ Value::Mapping(_) => root,
            _ => return Err("a job is a mapping, such as `tool: bwa`".into()),
        };
        for (key, inner) in SHORT_FORMS {
            if let Some(short) = root.get_mut(key).filter(|value| value.is_string()) {
                *short = Value::Mapping(Mapping::from_iter([(inner.into(), short.clone())]));
            }
        }
        Ok(Self(root))
    }

    pub fn to_yaml(&self) -> String {
        serde_yaml::to_string(&self.0).unwrap_or_default()
    }

    /// The value at a path of keys; a number picks an item of a list.
    pub fn get(&self, path: &[impl AsRef<str>]) -> Option<&Value> {
        path.iter().try_fold(&self.0, |value, key| match value {
            Value::Sequence(items) => items.get(key.as_ref().parse::<usize>().ok()?),
            _ => value.get(key.as_ref()),
        })
    }

    /// The text at a path, or the items of a list there with commas between them.
    pub fn text(&self, path: &[&str]) -> String {
        let plain = |value: &Value| value.as_str().map_or_else(|| write_value(value), str::to_owned);
        match self.get(path) {
            None | Some(Value::Null) => String::new(),
            Some(Value::Sequence(items)) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
            Some(value) => plain(value),
        }
    }

    /// Sets a value, making the mappings above it. `None` removes it, and whatever that leaves empty.
    pub fn set(&mut self, path: &[impl AsRef<str>], value: Option<Value>) {
        let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
        self.0 = replace(std::mem::take(&mut self.0), &path, value).unwrap_or(Value::Mapping(Mapping::new()));
    }

    pub fn set_text(&mut self, path: &[&str], text: &str) {
        self.set(path, Some(text.trim()).filter(|text| !text.is_empty()).map(Value::from));
    }

    pub fn set_list(&mut self, path: &[&str], commas: &str) {
        let items = commas.split(',').map(str::trim).filter(|item| !item.is_empty());
        self.set(path, Some(items.map(Value::from).collect::<Vec<_>>()).filter(|all| !all.is_empty()).map(Value::from));
    }

    /// Signs a user in, or out if `email` is empty.
    pub fn set_user(&mut self, email: &str) {
        if email.trim().is_empty() {
            return self.set(&["user"], None);
        }
        let roles = self.roles();
        self.set_text(&["user", "email"], email);
        self.set_roles(&roles);
    }

    /// The user's roles, less the private one.
    pub fn roles(&self) -> String {
        let email = self.text(&["user", "email"]);
        let roles = self.get(&["user", "roles"]).and_then(Value::as_sequence).into_iter().flatten();
        roles.filter_map(Value::as_str).filter(|role| *role != email).collect::<Vec<_>>().join(", ")
    }

    /// Galaxy gives each user a private role named after their email, and lists it first.
    pub fn set_roles(&mut self, commas: &str) {
        self.set_list(&["user", "roles"], &format!("{},{commas}", self.text(&["user", "email"])));
    }

    /// Each input's size as it is written.
    pub fn input_sizes(&self) -> Vec<String> {
        let count = self.get(&["inputs"]).and_then(Value::as_sequence).map_or(0, Vec::len);
        (0..count).map(|index| self.text(&["inputs", &index.to_string(), "size"])).collect()
    }

    /// Sets the size of each input in turn, and adds an input if there is none.
    pub fn set_input_sizes(&mut self, sizes: &[String]) {
        if self.get(&["inputs", "0"]).is_none() {
            self.set(&["inputs"], Some(read_value("[{name: input}]")));
        }
        for (index, size) in sizes.iter().enumerate() {
            self.set(&["inputs", &index.to_string(), "size"], Some(read_value(size)));
        }
    }

    /// The values under a top-level key, each with its whole path. Mappings are opened `depth` levels deep.
    pub fn leaves(&self, key: &str, depth: usize) -> Vec<(Vec<String>, String)> {
        let mut found = Vec::new();
        if let Some(value) = self.0.get(key).filter(|value| value.as_mapping().is_some_and(|map| !map.is_empty())) {
            collect_leaves(value, vec![key.to_owned()], depth, &mut found);
        }
        found
    }
}

fn collect_leaves(value: &Value, path: Vec<String>, depth: usize, found: &mut Vec<(Vec<String>, String)>) {
    // `{$input: NAME}` and `{$set: [...]}` are single values.
    let is_name = |key: &Value| key.as_str().is_some_and(|key| !key.starts_with('$'));
    match value.as_mapping().filter(|map| depth > 0 && !map.is_empty() && map.keys().all(is_name)) {
        Some(map) => map.iter().for_each(|(key, inner)| {
            let path = path.iter().cloned().chain(key.as_str().map(str::to_owned)).collect();
            collect_leaves(inner, path, depth - 1, found);
        }),
        None => found.push((path, write_value(value))),
    }
}

fn replace(old: Value, path: &[&str], new: Option<Value>) -> Option<Value> {
    let Some((key, rest)) = path.split_first() else { return new };
    let mut map = match (old, key.parse::<usize>()) {
        (Value::Sequence(mut items), Ok(index)) if index < items.len() => {
            let item = replace(items.remove(index), rest, new);
            items.splice(index..index, item);
            return (!items.is_empty()).then_some(Value::Sequence(items));
        }
        (Value::Mapping(map), _) => map,
        _ => Mapping::new(),
    };
    match replace(map.get_mut(key).map(std::mem::take).unwrap_or_default(), rest, new) {
        Some(value) => map.insert((*key).into(), value),
        None => map.shift_remove(key),
    };
    (!map.is_empty()).then_some(Value::Mapping(map))
}

/// What is typed in a field: a number, `true`, `null`, or anything quoted or in brackets is YAML; the rest is text.
pub fn read_value(typed: &str) -> Value {
    let typed = typed.trim();
    match serde_yaml::from_str(typed) {
        Ok(value) if typed.starts_with(['[', '{', '"', '\'']) || typed == "null" => value,
        Ok(value @ (Value::Bool(_) | Value::Number(_))) if !typed.contains('#') => value,
        _ => typed.into(),
    }
}

/// One line that [`read_value`] reads back as the same value.
pub fn write_value(value: &Value) -> String {
    match value.as_str() {
        Some(text) if read_value(text) == *value && !text.contains('\n') => text.to_owned(),
        _ => serde_json::to_string(value).unwrap_or_default(),
    }
}
