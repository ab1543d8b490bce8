#![no_main]

use allot_workspace::{Workspace, link};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(link::decode(&String::from_utf8_lossy(bytes)));
    // A checksum stops nearly every changed link, so the bytes also stand for what a link holds.
    if let Ok(workspace) = serde_json::from_slice::<Workspace>(bytes) {
        assert!(link::decode(&link::encode(&workspace)).map_or(true, |opened| opened == workspace.without_ids()));
    }
});
