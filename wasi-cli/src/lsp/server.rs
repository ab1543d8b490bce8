//! The server's loop, and which site each open file belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use allot_core::api::TextFile;
use allot_core::site::{FILE_NAME, Site, is_rule_file};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::documents::{Document, Documents, path_of};
use super::findings;
use super::inbox::{self, Inbox, Received};
use super::project::Project;
use super::requests::{self, Asked};
use crate::failure::{Failure, Outcome};
use crate::output;

/// How long the typing must pause before the files are linted. Requests are answered at once.
const PAUSE: Duration = Duration::from_millis(80);

#[derive(Default)]
struct Server {
    documents: Documents,
    /// By the path of the site file, or of the rule file that none lists.
    projects: BTreeMap<PathBuf, Project>,
    /// The diagnostics that the editor has, and those of each project.
    published: BTreeMap<PathBuf, Vec<Value>>,
    found: BTreeMap<PathBuf, BTreeMap<PathBuf, Vec<Value>>>,
    is_stale: bool,
    /// What the editor can do.
    client: Value,
    outbox: Vec<Message>,
    requests_sent: i32,
    is_shut_down: bool,
}

pub fn serve() -> Outcome {
    let mut inbox = Inbox::open();
    run(|patience| inbox.next(patience), output::stream)
}

/// Serves these messages with a pause after each, and throws the answers away. It is for fuzzing.
pub fn converse(mut input: &[u8]) {
    let _ = run(|patience| if patience.is_some() { Received::Quiet } else { inbox::read(&mut input) }, |_| Ok(()));
}

fn run(mut next: impl FnMut(Option<Duration>) -> Received, write: fn(&[u8]) -> Outcome<()>) -> Outcome {
    let mut server = Server::default();
    loop {
        for message in std::mem::take(&mut server.outbox) {
            let mut bytes = Vec::new();
            message.write(&mut bytes).map_err(Failure::new)?;
            write(&bytes)?;
        }
        match next(server.is_stale.then_some(PAUSE)) {
            Received::Message(Message::Notification(notice)) if notice.method == "exit" => break,
            Received::Message(Message::Notification(notice)) => server.take_in(&notice),
            Received::Message(Message::Request(request)) => {
                let response = server.answer(request);
                server.outbox.push(response.into());
            }
            Received::Message(Message::Response(_)) => {}
            Received::Unreadable(why) => output::warning(format_args!("a message cannot be read: {why}")),
            Received::Quiet => server.publish(),
            Received::End => break,
        }
    }
    Ok(server.is_shut_down.into())
}

impl Server {
    fn take_in(&mut self, Notification { method, params }: &Notification) {
        let about = &params["textDocument"];
        let uri = about["uri"].as_str().unwrap_or_default();
        let last_change = params["contentChanges"].as_array().and_then(|changes| changes.last());
        let text = last_change.unwrap_or(about)["text"].as_str();
        let is_known = |path: &Path| self.projects.values().any(|project| project.rules_at(path, 1).is_some());
        let is_of_other_file = match (&**method, path_of(uri), text) {
            ("initialized", ..) => return self.watch_files(),
            ("textDocument/didOpen" | "textDocument/didChange", Some(path), Some(text)) => {
                let version = about["version"].as_i64().unwrap_or_default();
                self.documents.0.insert(path, Document { uri: uri.into(), version, text: text.into() });
                false
            }
            ("textDocument/didClose", Some(path), _) => {
                self.projects.retain(|key, project| project.unlisted.is_none() || *key != path);
                self.documents.0.remove(&path);
                false
            }
            ("textDocument/didSave", Some(path), _) => !is_known(&path),
            ("workspace/didChangeWatchedFiles", ..) => {
                let changes = params["changes"].as_array().into_iter().flatten();
                changes.filter_map(|change| path_of(change["uri"].as_str()?)).any(|path| !is_known(&path))
            }
            _ => return,
        };
        self.projects.values_mut().for_each(|project| project.touch(is_of_other_file));
        self.is_stale = true;
    }

    /// Asks to be told of changes that are not made in the editor, such as a checkout.
    fn watch_files(&mut self) {
        let watchers = json!({ "watchers": [{ "globPattern": "**/*.{yml,yaml,j2,xml,json,jsonl,lock}" }] });
        let wanted = json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": watchers });
        self.ask_if(
            "didChangeWatchedFiles/dynamicRegistration",
            "client/registerCapability",
            json!({ "registrations": [wanted] }),
        )
    }

    fn ask_if(&mut self, ability: &str, method: &str, params: Value) {
        if self.client.pointer(&format!("/workspace/{ability}")) != Some(&Value::Bool(true)) {
            return;
        }
        self.requests_sent = self.requests_sent.wrapping_add(1);
        self.outbox.push(Request::new(self.requests_sent.into(), method.into(), params).into());
    }

    /// The key of the loaded project that has this file. A file that has no rules and is of no site has none.
    fn project_of(&mut self, path: &Path) -> Option<PathBuf> {
        let is_site_file = |path: &PathBuf| {
            let is_meant = |text| Site::is_meant(&TextFile::new(FILE_NAME, text).source());
            self.documents.text(path).is_ok_and(|text| self.projects.contains_key(path) || is_meant(text))
        };
        let site_file = path.ancestors().skip(1).map(|folder| folder.join(FILE_NAME)).find(is_site_file);
        let folder = site_file.as_deref().unwrap_or(path).parent()?.to_owned();
        if let Some(key) = site_file.clone() {
            let project = self.projects.entry(key.clone()).or_insert_with(|| Project::new(&folder, true, None));
            project.load(&self.documents);
            if project.reads(path) {
                self.projects.retain(|other, project| project.unlisted.is_none() || other != path);
                return Some(key);
            }
        }
        // Once a file has had rules it keeps its project, whatever is typed.
        if !self.projects.contains_key(path) && !is_rule_file(&self.documents.text(path).ok()?) {
            return None;
        }
        let name = path.strip_prefix(&folder).ok()?.to_string_lossy().into_owned();
        let new = || Project::new(&folder, site_file.is_some(), Some(name));
        self.projects.entry(path.into()).or_insert_with(new).load(&self.documents);
        Some(path.into())
    }

    fn publish(&mut self) {
        self.is_stale = false;
        let open: Vec<PathBuf> = self.documents.0.keys().cloned().collect();
        let keys: Vec<PathBuf> = open.iter().filter_map(|path| self.project_of(path)).collect();
        self.found.retain(|key, _| keys.contains(key));
        for (key, project) in self.projects.iter_mut().filter(|(key, it)| keys.contains(key) && !it.is_linted) {
            project.is_linted = true;
            self.found.insert(key.clone(), findings::by_file(project, &self.documents));
        }
        let found: BTreeMap<PathBuf, Vec<Value>> = self.found.values().flat_map(BTreeMap::clone).collect();
        let none = Vec::new();
        let paths: std::collections::BTreeSet<_> = found.keys().chain(self.published.keys()).chain(&open).collect();
        // An open file always hears, so that the editor knows that what it shows is of the newest text.
        for path in
            paths.into_iter().filter(|path| open.contains(path) || found.get(*path) != self.published.get(*path))
        {
            let mut params =
                json!({ "uri": self.documents.uri(path), "diagnostics": found.get(path).unwrap_or(&none) });
            if let Some(document) = self.documents.0.get(path) {
                params["version"] = document.version.into();
            }
            self.outbox.push(Notification::new("textDocument/publishDiagnostics".into(), params).into());
        }
        self.published = found;
        // An edit to one file changes the hints in others.
        self.ask_if("inlayHint/refreshSupport", "workspace/inlayHint/refresh", Value::Null)
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let result = match (&*method, requests::handler(&method), path_of(uri)) {
            ("initialize", ..) => {
                self.client = params["capabilities"].clone();
                let about = json!({ "name": "allot", "version": env!("CARGO_PKG_VERSION") });
                Ok(json!({ "capabilities": requests::capabilities(), "serverInfo": about }))
            }
            ("shutdown", ..) => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            ("textDocument/codeAction", _, path) => {
                let open = path.and_then(|path| Some((self.published.get(&path)?, self.documents.0.get(&path)?)));
                Ok(open.map_or(Value::Null, |(found, it)| findings::actions(found, &params["range"], uri, it.version)))
            }
            (_, Some(handle), Some(path)) => match self.project_of(&path).map(|key| &self.projects[&key]) {
                Some(project) if project.rules_at(&path, 1).is_some() && project.engine.rules().is_ok() => {
                    let (documents, lines) = (&self.documents, self.documents.lines(&path));
                    handle(&Asked { project, documents, path: &path, params: &params, lines })
                }
                _ => Ok(Value::Null),
            },
            (_, Some(_), None) => Ok(Value::Null),
            (_, None, _) => {
                return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("allot has no `{method}`"));
            }
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => Response::new_err(id, ErrorCode::RequestFailed as i32, error.to_string()),
        }
    }
}
