//! The OpenAPI description. The schemas of jobs and answers are derived from their types, by `cargo xtask types`.

use allot_core::render::Target;
use serde_json::{Value, json};

const DERIVED: &str = include_str!("../../../core/schemas/service.json");

fn named(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

fn content(schema: Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}

fn object(properties: Value) -> Value {
    let required = Vec::from_iter(properties.as_object().into_iter().flat_map(|all| all.keys().cloned()));
    json!({ "type": "object", "properties": properties, "required": required })
}

fn responses(success: Value) -> Value {
    let refusal = "400 for bad input, 401 or 403 for a stranger, 408 for a slow body, 413 for a large one, and 503 under overload.";
    json!({
        "200": { "description": "The answer.", "content": success },
        "default": { "description": refusal, "content": content(named("Message")) },
    })
}

pub fn description(is_guarded: bool) -> Value {
    let parameter =
        |name, about, schema| json!({ "name": name, "in": "query", "description": about, "schema": schema });
    let parameters = json!([
        parameter(
            "down",
            "The destinations that take no jobs now.",
            json!({ "type": "array", "items": { "type": "string" } })
        ),
        parameter(
            "seed",
            "Makes the rules' draws repeatable.",
            json!({ "type": "integer", "minimum": 0, "maximum": u64::MAX })
        ),
        parameter(
            "random",
            "If false, and with no seed, each draw gives its likeliest outcome.",
            json!({ "type": "boolean" })
        ),
        parameter(
            "dry_run",
            "If true, the job is not counted in its pools, recorded or measured.",
            json!({ "type": "boolean" })
        ),
    ]);
    let post = |summary: &str, parameters: &Value, body: Value, answer: Value| {
        let body = json!({ "required": true, "content": content(body) });
        json!({ "post": { "summary": summary, "parameters": parameters, "requestBody": body, "responses": responses(content(answer)) } })
    };
    let open = |summary: &str, answer| json!({ "get": { "summary": summary, "security": [], "responses": responses(content(answer)) } });
    let (text, none, maybe_text) = (json!({ "type": "string" }), json!([]), json!({ "type": ["string", "null"] }));
    let job =
        json!({ "anyOf": [named("Job"), { "description": "Anything else gets a decision whose status is `error`." }] });
    let id = json!({ "anyOf": [text, { "type": "integer", "minimum": i64::MIN, "maximum": i64::MAX }] });
    let user_id = json!({ "anyOf": [id, { "type": "null" }] });
    let user = json!({ "anyOf": [text, { "type": "object", "properties": { "id": user_id, "email": text }, "required": ["email"] }] });
    let review = |summary| {
        let answer = object(json!({ "response": object(json!({ "uid": text, "allowed": { "type": "boolean" } })) }));
        post(summary, &none, object(json!({ "request": object(json!({ "uid": text })) })), answer)
    };
    let health = json!({
        "status": { "enum": ["ok", "degraded"] },
        "edition": { "type": "integer" },
        "rules_error": maybe_text,
        "pool_store_error": maybe_text,
    });
    let mut paths = json!({
        "/v1/decide": post("Decides a job, and counts it in its pools.", &parameters, job.clone(), named("Decision")),
        "/v1/explain": post("Gives a job's decision with its reasons. It is always a dry run.", &parameters, job.clone(), json!({ "anyOf": [named("Explanation"), object(json!({ "decision": named("Decision") }))] })),
        "/v1/release": post("Frees a finished job's share of its pools.", &none, object(json!({ "id": id, "user": user })), object(json!({ "released": { "type": "boolean" } }))),
        "/v1/admission": review("Answers a Kubernetes AdmissionReview, for Pods with the label allot/tool."),
        "/v1/admission/every-pod": review("The same for every Pod."),
        "/healthz": open("Says whether the newest rules are in use, and the pool store is in reach.", object(health)),
        "/readyz": open("It is 200 until the server is told to stop.", named("Message")),
        "/metrics": { "get": { "summary": "Counts for Prometheus.", "responses": responses(json!({ "text/plain": { "schema": text } })) } },
    });
    for name in Target::ALL.map(Target::name) {
        paths[format!("/v1/render/{name}")] =
            post("Decides a job, and writes it for this scheduler too.", &parameters, job.clone(), named("Decided"));
    }
    let mut schemas: Value = serde_json::from_str(DERIVED).unwrap_or_default();
    schemas["Message"] = object(json!({ "message": text }));
    json!({
        "openapi": "3.1.0",
        "info": { "title": "allot", "version": env!("CARGO_PKG_VERSION") },
        "paths": paths,
        "security": if is_guarded { json!([{ "token": [] }]) } else { none },
        "components": { "schemas": schemas, "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
    })
}
