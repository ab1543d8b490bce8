//! Gives a WASI process a working directory.
//!
//! WASI has only preopened folders. The C library starts in `/` and takes the preopens `.` and `/` for the same place,
//! so with `/` preopened, relative paths would be wrong.

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};

/// A second name for the preopen `.`, which does not clash with `/`.
const HERE: &CStr = c"/.here";

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn fd_prestat_get(descriptor: i32, tag_and_length: *mut [u32; 2]) -> i32;
    fn fd_prestat_dir_name(descriptor: i32, name: *mut u8, length: usize) -> i32;
}

unsafe extern "C" {
    fn __wasilibc_register_preopened_fd(descriptor: i32, prefix: *const c_char) -> i32;
}

pub fn enter_working_directory() {
    let preopens: Vec<(i32, PathBuf)> = (3..).map_while(|descriptor| Some((descriptor, name(descriptor)?))).collect();
    let named = |wanted: &str| preopens.iter().find(|(_, name)| name == Path::new(wanted)).map(|(found, _)| *found);
    if let (Some(here), Some(root)) = (named("."), named("/")) {
        // SAFETY: both descriptors are open folders, and the names are C strings, which the library copies.
        unsafe {
            __wasilibc_register_preopened_fd(root, c"/".as_ptr());
            __wasilibc_register_preopened_fd(here, HERE.as_ptr());
        }
        let _ = std::env::set_current_dir(&*HERE.to_string_lossy());
    }
    // The real directory is better where it can be reached, since `..` works from there.
    let real = std::env::var_os("PWD").map(PathBuf::from);
    if let Some(real) = real.filter(|real| preopens.iter().any(|(_, name)| real.starts_with(name))) {
        let _ = std::env::set_current_dir(real);
    }
}

fn name(descriptor: i32) -> Option<PathBuf> {
    let mut tag_and_length = [0; 2];
    // SAFETY: the array has the size and alignment of WASI's `prestat`.
    (unsafe { fd_prestat_get(descriptor, &mut tag_and_length) } == 0).then_some(())?;
    let mut name = vec![0; tag_and_length[1] as usize];
    // SAFETY: the buffer has the length that is passed with it.
    (unsafe { fd_prestat_dir_name(descriptor, name.as_mut_ptr(), name.len()) } == 0).then_some(())?;
    Some(String::from_utf8(name).ok()?.trim_end_matches('\0').into())
}
