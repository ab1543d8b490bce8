//! What each request is answered with, however it came.

use std::path::PathBuf;

use allot_core::api::OpenedSite;
use serde::Deserialize;
use serde_json::json;

use super::site;
use crate::failure::{Failure, Outcome};
use crate::replace::{self, Rewritten};
use crate::rule_args::RuleArgs;
use crate::{chance, output};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub host: String,
    pub origin: Option<String>,
    pub authorization: String,
    #[serde(skip)]
    pub body: Vec<u8>,
}

pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

const TEXT: &str = "text/plain; charset=utf-8";
const TYPES: [(&str, &str); 6] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript"),
    (".css", "text/css"),
    (".svg", "image/svg+xml"),
    (".wasm", "application/wasm"),
    (".woff2", "font/woff2"),
];

impl Response {
    fn text(status: u16, text: impl Into<Vec<u8>>) -> Self {
        Self { status, content_type: TEXT, body: text.into() }
    }

    pub fn headers(&self) -> [(&'static str, &'static str); 5] {
        [
            ("content-type", self.content_type),
            ("cache-control", "no-store"),
            ("x-content-type-options", "nosniff"),
            ("x-frame-options", "DENY"),
            ("cross-origin-resource-policy", "same-origin"),
        ]
    }
}

pub struct Playground {
    folder: PathBuf,
    rules: RuleArgs,
    has_site: bool,
    /// Other users of a login node can reach a loopback port too.
    token: String,
}

impl Playground {
    pub fn new(folder: PathBuf, rules: RuleArgs) -> Outcome<Self> {
        let token = format!("{:016x}{:016x}", chance::entropy(), chance::entropy());
        Ok(Self { has_site: site::read(&rules)?.is_some(), folder, rules, token })
    }

    pub fn announce(&self, port: u16) -> Outcome<()> {
        if !self.has_site {
            output::remark("there is no site file here, so the playground opens with its examples");
        }
        // A browser sends what follows the `#` to no one.
        let fragment = if self.has_site { format!("#site={}", self.token) } else { String::new() };
        output::note("Open this address in a browser. Ctrl-C stops the server.");
        output::print(format_args!("http://127.0.0.1:{port}/{fragment}\n"))
    }

    pub fn respond(&self, request: &Request) -> Response {
        // Any port will do, for a tunnel. Another name is a page that had its own name lead here.
        let name = request.host.rsplit_once(':').map_or(&*request.host, |(name, _)| name);
        let is_own = request.origin.as_ref().is_none_or(|origin| *origin == format!("http://{}", request.host));
        if !["127.0.0.1", "localhost", "[::1]"].contains(&name) || !is_own {
            return Response::text(403, "This server answers only its own page.");
        }
        let path = request.path.split('?').next().unwrap_or_default();
        let Some(rest) = path.strip_prefix("/site") else { return self.own_file(path) };
        if request.authorization != format!("Bearer {}", self.token) {
            return Response::text(403, "Open the address that `allot play` printed last.");
        }
        let answer = site::read(&self.rules).and_then(|site| answer(request, rest, &site.unwrap_or_default()));
        answer.unwrap_or_else(|failure| Response::text(409, failure.to_string()))
    }

    /// They are all in one folder, so a name is looked for in its listing and never made into a path.
    fn own_file(&self, path: &str) -> Response {
        let name = if path == "/" { "index.html" } else { path.strip_prefix('/').unwrap_or_default() };
        let entry = self.folder.read_dir().into_iter().flatten().flatten().find(|entry| entry.file_name() == name);
        let content_type = TYPES.iter().find(|(ending, _)| name.ends_with(ending)).map_or(TEXT, |found| found.1);
        match entry.and_then(|entry| std::fs::read(entry.path()).ok()) {
            Some(body) => Response { status: 200, content_type, body },
            None => Response::text(404, "There is no such file."),
        }
    }
}

fn answer(request: &Request, rest: &str, site: &OpenedSite) -> Outcome<Response> {
    let history = rest.strip_prefix("/history/").and_then(|number| site.histories.get(number.parse::<usize>().ok()?));
    match (&*request.method, rest, history) {
        ("GET", "", _) => {
            let body = json!({ "site": site, "editable": site::editable(site) }).to_string().into();
            Ok(Response { status: 200, content_type: "application/json", body })
        }
        ("GET", _, Some(path)) => {
            let body = std::fs::read(path).map_err(|error| crate::files::unreadable(path, &error))?;
            Ok(Response { status: 200, content_type: "application/octet-stream", body })
        }
        ("POST", "", _) => {
            let (files, editable) =
                (serde_json::from_slice::<Vec<Rewritten>>(&request.body).map_err(Failure::new)?, site::editable(site));
            if let Some(file) = files.iter().find(|file| !editable.contains(&file.path)) {
                return Ok(Response::text(403, format!("`{}` is not one of the site's own files", file.path)));
            }
            replace::rewrite_all(&files)?;
            files.iter().for_each(|file| output::note(format_args!("saved {}", file.path)));
            Ok(Response::text(200, ""))
        }
        _ => Ok(Response::text(404, "The site has no such part.")),
    }
}
