//! `allot-embedded.wasm`: the embedding protocol through two exported calls and one import.
//!
//! The host writes each request or answer into the inbox, and reads each question or reply where it is told to.

/// The module does its work in its exports, so starting it does nothing.
fn main() {}

#[cfg(target_os = "wasi")]
mod exports {
    use std::cell::RefCell;
    use std::rc::Rc;

    use allot_cli::embed::Session;
    use allot_core::api::Engine;

    #[link(wasm_import_module = "allot")]
    unsafe extern "C" {
        /// The host writes its answer into the inbox, and returns that answer's length.
        safe fn ask(question: *const u8, length: usize) -> usize;
    }

    thread_local! {
        static INBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
        static REPLY: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
        static SESSION: RefCell<Session> =
            RefCell::new(Session::new(Engine::default(), Rc::new(|question| received(ask(question.as_ptr(), question.len())))));
    }

    fn received(length: usize) -> Option<Vec<u8>> {
        INBOX.with_borrow(|inbox| inbox.get(..length).map(<[u8]>::to_vec))
    }

    /// The address of an inbox of at least `length` bytes. It holds until the next call of this function.
    #[unsafe(no_mangle)]
    pub extern "C" fn allot_reserve(length: usize) -> *mut u8 {
        INBOX.with_borrow_mut(|inbox| {
            inbox.resize(length.max(inbox.len()), 0);
            inbox.as_mut_ptr()
        })
    }

    /// Handles the request in the inbox. Returns the reply's address in the high half and its length in the low.
    #[unsafe(no_mangle)]
    pub extern "C" fn allot_handle(length: usize) -> u64 {
        let request = received(length).unwrap_or_default();
        REPLY.set(SESSION.with_borrow_mut(|session| session.handle(&request)));
        REPLY.with_borrow(|reply| (reply.as_ptr().expose_provenance() as u64) << 32 | reply.len() as u64)
    }
}
