//! The paths, and the bounds on a request before a worker sees it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use allot_core::limits::JOB_BYTES;
use allot_core::render::Target;
use axum::Router;
use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::json;
use tokio::sync::Semaphore;

use super::access::{Access, Certified};
use super::openapi;
use super::service::Service;
use super::tasks::{Answer, Query, Task, Verb, refusal};
use super::workers::Workers;

/// For a request's head, for its body, and between two requests.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// All bodies that are larger than a usual one share this much memory.
const LARGE_BODY_BYTES: usize = 64 << 20;
const USUAL_BODY_BYTES: u64 = 64 << 10;

struct Front {
    service: Arc<Service>,
    workers: Workers,
    access: Access,
    room: Semaphore,
}

type Shared = State<Arc<Front>>;

pub fn router(service: Arc<Service>, workers: Workers, access: Access) -> Router {
    let mut verbs = vec![
        ("decide".to_owned(), Verb::Decide),
        ("explain".into(), Verb::Explain),
        ("release".into(), Verb::Release),
        ("admission".into(), Verb::Admit { every_pod: false }),
        ("admission/every-pod".into(), Verb::Admit { every_pod: true }),
    ];
    verbs.extend(Target::ALL.map(|target| (format!("render/{}", target.name()), Verb::Render(target))));
    let description = openapi::description(!access.is_open()).to_string().into_bytes();
    let route = |router: Router<Arc<Front>>, (path, verb): (String, Verb)| {
        router.route(&format!("/v1/{path}"), post(move |State(front): Shared, request| front.serve(verb, request)))
    };
    verbs
        .into_iter()
        .fold(Router::new(), route)
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(async move || respond((200, description))))
        .fallback(async || respond(refusal(404, "there is no such path; /openapi.json lists them")))
        .with_state(Front { service, workers, access, room: Semaphore::new(LARGE_BODY_BYTES) }.into())
}

fn respond((status, body): Answer) -> Response {
    let mut response =
        (StatusCode::from_u16(status).unwrap_or_default(), [(CONTENT_TYPE, "application/json")], body).into_response();
    match status {
        401 => drop(response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
        503 => drop(response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"))),
        _ => {}
    }
    response
}

fn overloaded() -> Answer {
    refusal(503, "the service has more than it can do; ask again soon")
}

impl Front {
    fn check(&self, request: &Request) -> Result<(), Answer> {
        match self.access.admits(request.headers(), request.extensions().get().copied().unwrap_or(Certified(false))) {
            true => Ok(()),
            false if self.access.is_open() => Err(refusal(403, "a web page may not use a service that has no token")),
            false => Err(refusal(401, "send the token as `Authorization: Bearer TOKEN`, or a client certificate")),
        }
    }

    async fn serve(self: Arc<Self>, verb: Verb, request: Request) -> Response {
        let started = Instant::now();
        let answer = self.answer(verb, request).await.unwrap_or_else(|refusal| refusal);
        self.service.metrics.count_response(answer.0, started.elapsed());
        respond(answer)
    }

    async fn answer(&self, verb: Verb, request: Request) -> Result<Answer, Answer> {
        self.check(&request)?;
        let query = query(request.uri().query().unwrap_or_default(), verb).map_err(|why| refusal(400, why))?;
        let too_large = || refusal(413, format_args!("a body may have {} MiB", JOB_BYTES >> 20));
        let size = Some(request.body().size_hint().exact().unwrap_or(JOB_BYTES as u64));
        let size = size.filter(|size| *size <= JOB_BYTES as u64).ok_or_else(too_large)?;
        let _room =
            self.room.try_acquire_many(size.saturating_sub(USUAL_BODY_BYTES) as u32).map_err(|_| overloaded())?;
        let body = tokio::time::timeout(PATIENCE, axum::body::to_bytes(request.into_body(), JOB_BYTES)).await;
        let body = body.map_err(|_| refusal(408, "the body came too slowly"))?.map_err(|_| too_large())?;
        if body.is_empty() {
            return Err(refusal(400, "the request has no body; send a job, as JSON"));
        }
        self.workers.run(Task { verb, query, body }).await.ok_or_else(overloaded)
    }
}

fn query(text: &str, verb: Verb) -> Result<Query, String> {
    let mut query = Query::default();
    // The API server adds its own `timeout`.
    for (key, value) in form_urlencoded::parse(text.as_bytes()).filter(|_| !matches!(verb, Verb::Admit { .. })) {
        let wrong = |expected| format!("`{key}` must be {expected}, and not `{value}`");
        match &*key {
            _ if verb == Verb::Release => return Err("this path takes no parameters".into()),
            "down" => query.down.push(value.into_owned()),
            "seed" => query.seed = Some(value.parse().map_err(|_| wrong("a whole number, 0 or more"))?),
            "random" => query.random = Some(value.parse().map_err(|_| wrong("true or false"))?),
            "dry_run" => query.dry_run = value.parse().map_err(|_| wrong("true or false"))?,
            _ => return Err(format!("there is no parameter `{key}`; there are down, seed, random and dry_run")),
        }
    }
    Ok(query)
}

/// It is 200 even after a broken edit, since a restart would lose the last good rules.
async fn health(State(front): Shared, request: Request) -> Response {
    let Service { editions, ledger, .. } = &*front.service;
    // A fault quotes the rules, which only callers may see.
    let shown = |fault: String| if front.check(&request).is_ok() { fault } else { "see the server's log".into() };
    let (rules, store) = (editions.fault().map(shown), ledger.fault().map(shown));
    let status = if rules.is_some() || store.is_some() { "degraded" } else { "ok" };
    let body = json!({ "status": status, "edition": editions.present().number, "rules_error": rules, "pool_store_error": store });
    respond((200, body.to_string().into()))
}

async fn readiness(State(front): Shared) -> Response {
    let is_draining = front.service.is_draining.load(Ordering::Relaxed);
    respond(if is_draining { refusal(503, "stopping") } else { refusal(200, "ready") })
}

async fn metrics(State(front): Shared, request: Request) -> Response {
    let Service { editions, ledger, metrics, .. } = &*front.service;
    let gauges = [
        ("rules_edition", "How often the rules have been loaded.", editions.present().number),
        (
            "rules_stale",
            "1 if the rule files cannot be loaded, and older rules are in use.",
            editions.fault().is_some().into(),
        ),
        (
            "pool_store_down",
            "1 if Valkey could not be reached when it was last tried.",
            ledger.fault().is_some().into(),
        ),
    ];
    front.check(&request).map_or_else(respond, |()| {
        ([(CONTENT_TYPE, "text/plain; version=0.0.4")], metrics.text(&gauges)).into_response()
    })
}
