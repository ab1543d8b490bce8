//! Starting the server, taking connections within their bounds, and stopping.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::Router;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::access::{self, Access, Certified};
use super::routes::{PATIENCE, router};
use super::service::Service;
use super::workers::{STACK_BYTES, Workers};
use crate::failure::{Answer, Failure, Outcome, cause};
use crate::http_args::HttpArgs;
use crate::output;
use crate::rule_args::RuleArgs;

/// Under the usual limit of 1,024 open files.
const MOST_CONNECTIONS: u32 = 900;
/// So that a client that never reads its answers is let go in the end.
const LONGEST_CONNECTION: Duration = Duration::from_secs(600);
/// After a signal to stop, requests are still taken for this long, while callers learn that it is not ready.
const LINGER: Duration = Duration::from_secs(1);
const TOO_MANY: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

pub fn serve(rules: RuleArgs, args: HttpArgs) -> Outcome {
    let (access, address) = Access::new(&args)?;
    let (tls, service) = (access::tls(&args)?, Arc::new(Service::open(rules, &args)?));
    let run = || {
        let threads = args.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let routes = router(service.clone(), Workers::start(&service, threads)?, access);
        let watched = service.clone();
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || watched.editions.watch())?;
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK_BYTES).build()?;
        let ended = runtime.block_on(listen(address, routes, tls, &args, service));
        runtime.shutdown_background();
        ended
    };
    run()
        .map(|()| Answer::Yes)
        .map_err(|error| Failure::new(format_args!("cannot serve on {address}: {}", cause(&error))))
}

async fn listen(
    address: SocketAddr,
    routes: Router,
    mut tls: Option<TlsAcceptor>,
    args: &HttpArgs,
    service: Arc<Service>,
) -> std::io::Result<()> {
    let (listener, mut signals) = (TcpListener::bind(address).await?, Signals::new()?);
    let (places, (close, closing)) = (Arc::new(Semaphore::new(MOST_CONNECTIONS as usize)), watch::channel(false));
    let _ = output::print(format_args!("http{}://{}\n", if tls.is_some() { "s" } else { "" }, listener.local_addr()?));
    let (mut chores, mut lingering) =
        (tokio::time::interval(Duration::from_secs(60)), std::pin::pin!(sleep(Duration::MAX)));
    loop {
        tokio::select! {
            accepted = listener.accept() => match (accepted, places.clone().try_acquire_owned()) {
                (Ok((stream, _)), Ok(place)) => {
                    let connection = connect(stream, tls.clone(), routes.clone(), closing.clone());
                    tokio::spawn(async move { (connection.await, place) });
                }
                (Ok((stream, _)), Err(_)) => turn_away(stream, tls.is_some()),
                // The process has run out of files, which only time can mend.
                (Err(_), _) => sleep(Duration::from_millis(10)).await,
            },
            is_to_stop = signals.next() => if !is_to_stop {
                let service = service.clone();
                tokio::task::spawn_blocking(move || service.editions.reload_or_keep(true));
            } else if !service.is_draining.swap(true, Ordering::Relaxed) {
                lingering.set(sleep(LINGER));
            },
            _ = chores.tick() => {
                service.ledger.sweep();
                // Certificates are renewed in place.
                match access::tls(args) {
                    Ok(renewed) => tls = renewed,
                    Err(failure) => output::warning(format_args!("the last good certificate stays: {failure}")),
                }
            },
            () = &mut lingering => break,
        }
    }
    drop(listener);
    close.send_replace(true);
    let _ = timeout(2 * PATIENCE, places.acquire_many(MOST_CONNECTIONS)).await;
    Ok(())
}

fn turn_away(stream: TcpStream, is_tls: bool) {
    use std::io::{Read, Write};
    if let (Ok(mut stream), false) = (stream.into_std(), is_tls) {
        // A request that is left unread would have the answer thrown away.
        let _ = (stream.read(&mut [0; 16 << 10]), stream.write(TOO_MANY));
    }
}

async fn connect(stream: TcpStream, tls: Option<TlsAcceptor>, routes: Router, closing: watch::Receiver<bool>) {
    let _ = stream.set_nodelay(true);
    let Some(tls) = tls else { return converse(stream, Certified(false), routes, closing).await };
    if let Ok(Ok(stream)) = timeout(PATIENCE, tls.accept(stream)).await {
        let certified = Certified(stream.get_ref().1.peer_certificates().is_some());
        converse(stream, certified, routes, closing).await;
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    certified: Certified,
    routes: Router,
    mut closing: watch::Receiver<bool>,
) {
    let routes = TowerToHyperService::new(routes);
    let answer = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(certified);
        routes.call(request)
    });
    let mut settings = hyper::server::conn::http1::Builder::new();
    settings.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(64 << 10).half_close(true);
    let mut connection = std::pin::pin!(settings.serve_connection(TokioIo::new(stream), answer));
    tokio::select! {
        _ = &mut connection => return,
        _ = timeout(LONGEST_CONNECTION, closing.changed()) => connection.as_mut().graceful_shutdown(),
    }
    let _ = timeout(2 * PATIENCE, connection).await;
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 3]);

#[cfg(unix)]
impl Signals {
    fn new() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?, signal(SignalKind::hangup())?]))
    }

    /// True to stop, and false to read the rules again.
    async fn next(&mut self) -> bool {
        let [terminate, interrupt, hangup] = &mut self.0;
        tokio::select! { _ = terminate.recv() => true, _ = interrupt.recv() => true, _ = hangup.recv() => false }
    }
}

#[cfg(not(unix))]
struct Signals;

#[cfg(not(unix))]
impl Signals {
    fn new() -> std::io::Result<Self> {
        Ok(Self)
    }

    async fn next(&mut self) -> bool {
        tokio::signal::ctrl_c().await.is_ok()
    }
}
