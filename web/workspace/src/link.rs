//! Share links. The URL fragment is `v3.` and then the workspace as JSON, compressed by zlib, in URL-safe base64.
//! zlib's checksum is what tells a link that was cut or changed from a whole one. Version 2 had no `site`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::TINFLStatus;

use crate::version1;
use crate::workspace::Workspace;

const VERSION: u32 = 3;
/// The engine's limits on rules and on a job, together.
pub const MAX_BYTES: usize = 20 << 20;

/// The fragment, without its `#`.
pub fn encode(workspace: &Workspace) -> String {
    let json = serde_json::to_vec(&workspace.without_ids().kept()).unwrap_or_default();
    format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 9)))
}

/// The workspace in a fragment, or why there is none, as the end of "This link cannot be opened: ".
pub fn decode(fragment: &str) -> Result<Workspace, String> {
    const DAMAGED: &str = "it was cut short or changed on its way here. Ask for it again, or for the files";
    let (version, packed) = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.')).ok_or(DAMAGED)?;
    let version = match version.parse() {
        Ok(version @ 1..=VERSION) => version,
        Ok(0) | Err(_) => return Err(DAMAGED.into()),
        Ok(_) => return Err("it was made by a newer playground. Open it in that one".into()),
    };
    // Mail and chat programs take the punctuation after a link for part of it.
    let packed = packed.trim_end_matches(['.', ',', ';', ')', '>', ' ']);
    let packed = URL_SAFE_NO_PAD.decode(packed).map_err(|_| DAMAGED)?;
    let json =
        miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => format!("it unpacks to more than {} MiB", MAX_BYTES >> 20),
                _ => DAMAGED.into(),
            }
        })?;
    let read = match version {
        1 => serde_json::from_slice::<version1::Parts>(&json).map(Workspace::from),
        _ => serde_json::from_slice(&json),
    };
    let workspace = read.map_err(|_| DAMAGED)?;
    workspace.check()?;
    Ok(workspace.without_ids())
}
