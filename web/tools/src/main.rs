//! The build steps that need large libraries, kept out of `xtask` so that it stays quick to compile.

mod order;

use std::error::Error;
use std::fs;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["bind", module, folder, name] => {
            let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
            bindgen.input_path(module).out_name(name).web(true)?.typescript(true).omit_default_module_path(true);
            Ok(bindgen.remove_producers_section(true).generate(folder)?)
        }
        ["order", module] => Ok(fs::write(module, order::name_by_place(fs::read(module)?)?)?),
        _ => Err("usage: allot-web-tools bind MODULE FOLDER NAME | order MODULE".into()),
    }
}
