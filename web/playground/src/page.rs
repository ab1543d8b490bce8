//! What `web/page/index.ts` gives the app.

use wasm_bindgen::prelude::*;

/// Takes a file's name and bytes, or its name and why it could not be read.
pub type Receiver = Closure<dyn Fn(String, Vec<u8>, Option<String>)>;
pub type Listener = Closure<dyn Fn(String)>;

#[wasm_bindgen(raw_module = "#page")]
extern "C" {
    pub async fn ask(asker: u32, lane: &str, delay: u32, request: &Closure<dyn Fn() -> String>) -> JsValue;
    pub fn withdraw(asker: u32);

    #[wasm_bindgen(js_name = savedWork)]
    pub fn saved_work() -> Option<String>;
    #[wasm_bindgen(js_name = setSavedWorkAside)]
    pub fn set_saved_work_aside();
    #[wasm_bindgen(js_name = keepWork)]
    pub fn keep_work(encode: &Closure<dyn Fn() -> String>, failed: &Closure<dyn Fn()>, changed: &Listener);
    #[wasm_bindgen(js_name = saveSoon)]
    pub fn save_soon();
    #[wasm_bindgen(js_name = watchFragment)]
    pub fn watch_fragment(opened: &Listener);
    #[wasm_bindgen(js_name = linkTo)]
    pub fn link_to(fragment: &str) -> String;
    #[wasm_bindgen(js_name = toggleTheme)]
    pub fn toggle_theme();

    #[wasm_bindgen(js_name = pickFiles)]
    pub async fn pick_files(receive: &Receiver);
    #[wasm_bindgen(js_name = watchFiles)]
    pub fn watch_files(receive: &Receiver);
    #[wasm_bindgen(js_name = fetchFile)]
    pub async fn fetch_file(address: &str, receive: &Receiver);
    pub fn download(name: &str, text: &str);
    pub async fn copy(text: &str) -> JsValue;

    #[wasm_bindgen(js_name = watchHistory)]
    pub fn watch_history(receive: &Listener);
    #[wasm_bindgen(js_name = pickHistory)]
    pub fn pick_history();
    #[wasm_bindgen(js_name = holdHistory)]
    pub fn hold_history(name: &str, text: &str);

    /// JSON.
    pub fn examples() -> String;

    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &web_sys::Element, for_rules: bool, on_event: &Closure<dyn Fn(String, String)>) -> Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, name: &str, text: &str);
    #[wasm_bindgen(method, js_name = setDiagnostics)]
    pub fn set_diagnostics(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = setRuleMarks)]
    pub fn set_rule_marks(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = setVocabulary)]
    pub fn set_vocabulary(this: &Editor, json: &str);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, place_json: &str);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
