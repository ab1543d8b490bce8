//! Takes requests on a loopback port.

use super::routes::{Playground, Request};
use crate::embed::MESSAGE_BYTES;
use crate::failure::{Failure, Outcome, cause};

pub fn listen(port: u16, playground: Playground) -> Outcome {
    serve(port, playground).map(|()| true.into()).map_err(|error| {
        Failure::with_help(format_args!("cannot serve on port {port}: {}", cause(&error)), "try another with `--port`")
    })
}

#[cfg(not(target_os = "wasi"))]
fn serve(port: u16, playground: Playground) -> std::io::Result<()> {
    use axum::body::Bytes;
    use axum::extract::DefaultBodyLimit;
    use axum::http::{HeaderMap, Method, StatusCode, Uri};

    let playground = std::sync::Arc::new(playground);
    let answering = playground.clone();
    let answer = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        let header = |name: &str| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let response = answering.respond(&Request {
            method: method.to_string(),
            path: uri.path().into(),
            host: header("host").unwrap_or_default(),
            origin: header("origin"),
            authorization: header("authorization").unwrap_or_default(),
            body: body.into(),
        });
        (StatusCode::from_u16(response.status).unwrap_or_default(), response.headers(), response.body)
    };
    let routes = axum::Router::new().fallback(answer).layer(DefaultBodyLimit::max(MESSAGE_BYTES));
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind(("127.0.0.1", port)).await?;
        playground.announce(listener.local_addr()?.port()).map_err(|it| std::io::Error::other(it.to_string()))?;
        axum::serve(listener, routes).await
    })
}

#[cfg(target_os = "wasi")]
fn serve(port: u16, playground: Playground) -> std::io::Result<()> {
    use serde_json::json;

    use crate::launcher::ask;

    let (listening, _) = ask(&json!({ "do": "listen", "port": port, "most": MESSAGE_BYTES }), &[])?;
    let port = serde_json::from_value(listening["port"].clone())?;
    playground.announce(port).map_err(|it| std::io::Error::other(it.to_string()))?;
    loop {
        let (head, body) = ask(&json!({ "do": "accept" }), &[])?;
        let response = playground.respond(&Request { body, ..serde_json::from_value(head)? });
        ask(&json!({ "do": "respond", "status": response.status, "headers": response.headers() }), &response.body)?;
    }
}
