//! `allot serve`.

use std::io::{self, BufRead, Read};
use std::rc::Rc;

use allot_core::api::{Error, Reply};

use crate::editions::Editions;
use crate::embed::{MESSAGE_BYTES, Session};
use crate::failure::{Answer, Outcome};
use crate::http_args::HttpArgs;
use crate::rule_args::RuleArgs;
use crate::{files, output};

/// Run as a scheduler's engine: one JSON request a line on stdin, and its questions and reply on stdout; or over HTTP
#[derive(clap::Args)]
#[command(
    after_help = "On pipes, without RULES or a site file, the first request must load them.\ndocs/embed/protocol.md describes the protocol, and docs/embed/service.md the HTTP service."
)]
pub struct Args {
    /// On pipes: read the rules again whenever their files have changed, and fail each request while they are faulty
    #[arg(long, conflicts_with = "http")]
    reload: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    http: HttpArgs,
}

pub fn run(args: Args) -> Outcome {
    if args.http.http.is_some() {
        #[cfg(not(target_family = "wasm"))]
        return crate::http::serve(args.rules, args.http);
        #[cfg(target_family = "wasm")]
        return Err(crate::failure::Failure::with_help("WASI cannot serve HTTP", "install the native command"));
    }
    let (editions, engine) = match args.reload {
        true => Editions::open(args.rules).map(|(editions, engine)| (Some(editions), engine))?,
        false => (None, args.rules.load_if_any(&args.rules.site()?)?),
    };
    let ask = Rc::new(|question: &[u8]| write_line(question).and_then(|()| read_line()).ok().flatten());
    let mut session = Session::new(engine, ask.clone());
    while let Some(request) = read_line()? {
        if let Some(engine) = editions.as_ref().and_then(Editions::reload_if_changed) {
            session = Session::new(engine, ask.clone());
        }
        match editions.as_ref().and_then(Editions::fault) {
            Some(fault) => write_line(&serde_json::to_vec(&Reply::Failed(Error::new(fault))).unwrap_or_default())?,
            None => write_line(&session.handle(&request))?,
        }
    }
    Ok(Answer::Yes)
}

fn write_line(message: &[u8]) -> Outcome<()> {
    output::stream(&[message, b"\n"].concat())
}

/// The next line that is not blank. Of an overlong one, only enough to refuse it is kept.
fn read_line() -> Outcome<Option<Vec<u8>>> {
    const PIECE_BYTES: u64 = 1 << 20;
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    loop {
        line.truncate(MESSAGE_BYTES + 1);
        match input.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut line) {
            Ok(0) => return Ok(Some(line).filter(|line| !line.trim_ascii().is_empty())),
            Ok(_) if !line.ends_with(b"\n") => {}
            Ok(_) if line.trim_ascii().is_empty() => line.clear(),
            Ok(_) => return Ok(Some(line)),
            // Some WASI runtimes hand over a pipe that does not block.
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(output::RETRY_PAUSE),
            Err(error) => return Err(files::unreadable("-", &error)),
        }
    }
}
