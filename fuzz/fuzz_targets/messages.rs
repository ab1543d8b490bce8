#![no_main]

// Each line is the body of one message from an editor. The files that they name are taken to be in an empty folder.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes).replace("file://", "file:///nonexistent/");
    // A site file could name any file or address.
    if text.contains("allot") || text.contains('%') || text.contains("\\u") || text.contains("..") {
        return;
    }
    let framed: String = text.lines().map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).collect();
    allot_cli::lsp::converse(framed.as_bytes());
});
