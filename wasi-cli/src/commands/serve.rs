//! `allot serve`.

use std::io::{self, BufRead, Read};
use std::rc::Rc;

use crate::embed::{MESSAGE_BYTES, Session};
use crate::failure::{Answer, Outcome};
use crate::rule_args::RuleArgs;
use crate::{files, output};

/// Run as a scheduler's engine: one JSON request a line on stdin, and its questions and reply on stdout
#[derive(clap::Args)]
#[command(
    after_help = "Without RULES or a site file, the first request must load them. docs/embedding.md describes the protocol."
)]
pub struct Args {
    #[command(flatten)]
    rules: RuleArgs,
}

pub fn run(args: Args) -> Outcome {
    let engine = args.rules.load_if_any(&args.rules.site()?)?;
    let ask = |question: &[u8]| write_line(question).and_then(|()| read_line()).ok().flatten();
    let mut session = Session::new(engine, Rc::new(ask));
    while let Some(request) = read_line()? {
        write_line(&session.handle(&request))?;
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
