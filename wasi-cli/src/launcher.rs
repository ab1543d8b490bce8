//! What WASI cannot do itself: run git, fetch a URL and listen on a port. The program that started the module may.
//!
//! The launchers of the Python and npm packages answer on one socket. Each message, both ways, is a line of JSON and then
//! bytes. Under any other runtime there is no such socket, and the module still starts. `docs/embed/protocol.md` has the
//! messages.

use std::io;

use serde_json::Value;

const SOCKET: i32 = 0x616c_6c6f;

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn sock_send(socket: i32, pieces: *const [usize; 2], count: usize, flags: i32, sent: *mut usize) -> i32;
    fn sock_recv(
        socket: i32,
        pieces: *const [usize; 2],
        count: usize,
        flags: i32,
        got: *mut usize,
        out: *mut u16,
    ) -> i32;
}

pub fn ask(head: &Value, body: &[u8]) -> io::Result<(Value, Vec<u8>)> {
    let (message, mut length) = ([format!("{head}\n").as_bytes(), body].concat(), 0);
    // SAFETY: the one piece is a live buffer with its length. A launcher leaves the length of its reply.
    if unsafe { sock_send(SOCKET, &[message.as_ptr().expose_provenance(), message.len()], 1, 0, &mut length) } != 0 {
        return Err(io::Error::other("this WASI runtime cannot; use the command of the Python or the npm package"));
    }
    let mut reply = vec![0_u8; length];
    // SAFETY: likewise.
    unsafe { sock_recv(SOCKET, &[reply.as_mut_ptr().expose_provenance(), reply.len()], 1, 0, &mut length, &mut 0) };
    let body = reply.split_off(memchr::memchr(b'\n', &reply).map_or(0, |end| end + 1));
    let head: Value = serde_json::from_slice(&reply)?;
    match head["error"].as_str() {
        Some(_) if head["is_late"] == true => Err(io::ErrorKind::TimedOut.into()),
        Some(error) => Err(io::Error::other(error)),
        None => Ok((head, body)),
    }
}
