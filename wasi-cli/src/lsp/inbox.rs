//! The editor's messages, and whether another is about to come.

use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use lsp_server::Message;

use crate::embed::MESSAGE_BYTES;

pub enum Received {
    Message(Message),
    /// One whose frame is whole, so that the next can still be read.
    Unreadable(String),
    /// Nothing came for as long as was asked.
    Quiet,
    End,
}

pub fn read(input: &mut impl BufRead) -> Received {
    // The library makes room for whatever length a header claims.
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if !matches!(input.by_ref().take(1024).read_until(b'\n', &mut head), Ok(1..)) || head.len() > 4096 {
            return Received::End;
        }
    }
    let is_too_long = |word: &str| word.parse::<u128>().is_ok_and(|length| length > MESSAGE_BYTES as u128);
    if String::from_utf8_lossy(&head).split_whitespace().any(is_too_long) {
        crate::output::error(format_args!("a message is larger than the limit of {} MiB", MESSAGE_BYTES >> 20), None);
        return Received::End;
    }
    match Message::read(&mut head.chain(input)) {
        Ok(Some(message)) => Received::Message(message),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Received::Unreadable(error.to_string()),
        _ => Received::End,
    }
}

#[cfg(not(target_os = "wasi"))]
pub struct Inbox(std::sync::mpsc::Receiver<Received>);

#[cfg(not(target_os = "wasi"))]
impl Inbox {
    pub fn open() -> Self {
        let (sender, receiver) = std::sync::mpsc::sync_channel(64);
        std::thread::spawn(move || {
            let mut input = BufReader::new(io::stdin());
            while sender.send(read(&mut input)).is_ok() {}
        });
        Self(receiver)
    }

    pub fn next(&mut self, patience: Option<Duration>) -> Received {
        self.0.recv_timeout(patience.unwrap_or(Duration::MAX)).unwrap_or(Received::Quiet)
    }
}

/// WASI has no threads, so it asks whether there is input.
#[cfg(target_os = "wasi")]
pub struct Inbox(BufReader<Unbuffered>);

#[cfg(target_os = "wasi")]
struct Unbuffered;

#[cfg(target_os = "wasi")]
impl Unbuffered {
    fn has_input(patience: Duration) -> bool {
        let mut watched = libc::pollfd { fd: 0, events: libc::POLLIN, revents: 0 };
        // SAFETY: it is one valid entry.
        unsafe { libc::poll(&mut watched, 1, patience.as_millis() as i32) != 0 }
    }
}

#[cfg(target_os = "wasi")]
impl Read for Unbuffered {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            // SAFETY: the buffer has the length that is passed with it.
            match usize::try_from(unsafe { libc::read(0, into.as_mut_ptr().cast(), into.len()) }) {
                Ok(length) => return Ok(length),
                Err(_) => match io::Error::last_os_error() {
                    error if error.kind() == io::ErrorKind::WouldBlock => _ = Self::has_input(Duration::from_secs(60)),
                    error => return Err(error),
                },
            }
        }
    }
}

#[cfg(target_os = "wasi")]
impl Inbox {
    pub fn open() -> Self {
        Self(BufReader::new(Unbuffered))
    }

    pub fn next(&mut self, patience: Option<Duration>) -> Received {
        let is_quiet = self.0.buffer().is_empty() && patience.is_some_and(|patience| !Unbuffered::has_input(patience));
        if is_quiet { Received::Quiet } else { read(&mut self.0) }
    }
}
