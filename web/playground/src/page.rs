//! What `web/page/index.ts` gives the app.

use wasm_bindgen::prelude::*;

/// Takes a file's name and bytes, or why it could not be read; and for a fetched file, its request and its place there.
pub type Receiver = Closure<dyn Fn(String, Vec<u8>, Option<String>, Option<u32>, u32)>;
pub type Listener = Closure<dyn Fn(String)>;

#[wasm_bindgen(raw_module = "#page")]
extern "C" {
    pub async fn ask(asker: u32, lane: &str, delay: u32, request: &Closure<dyn Fn() -> String>) -> JsValue;
    pub fn withdraw(asker: u32);
    /// Gives every engine the site's tools and answers, as JSON.
    #[wasm_bindgen(js_name = setSite)]
    pub fn set_site(json: &str);
    /// Tells the editor how to get the rules, as JSON.
    #[wasm_bindgen(js_name = lendRules)]
    pub fn lend_rules(rules: &Closure<dyn Fn() -> String>);

    #[wasm_bindgen(js_name = watchSites)]
    pub fn watch_sites(opened: &Listener);
    #[wasm_bindgen(js_name = pickFolder)]
    pub fn pick_folder();
    /// Gives why not, if the files could not be saved.
    #[wasm_bindgen(js_name = saveToSite)]
    pub async fn save_to_site(number: u32, files: &str) -> JsValue;

    pub fn stored(what: &str) -> Option<String>;
    /// Whether the browser took it.
    pub fn store(what: &str, text: &str) -> bool;
    #[wasm_bindgen(js_name = setAside)]
    pub fn set_aside(what: &str);
    #[wasm_bindgen(js_name = keepWork)]
    pub fn keep_work(save: &Closure<dyn Fn()>, changed: &Closure<dyn Fn(String, String)>);
    #[wasm_bindgen(js_name = saveSoon)]
    pub fn save_soon();
    #[wasm_bindgen(js_name = watchFragment)]
    pub fn watch_fragment(opened: &Listener);
    #[wasm_bindgen(js_name = linkTo)]
    pub fn link_to(fragment: &str) -> String;
    #[wasm_bindgen(js_name = toggleTheme)]
    pub fn toggle_theme();

    pub fn gesture() -> u32;
    #[wasm_bindgen(js_name = isBusy)]
    pub fn is_busy() -> bool;
    #[wasm_bindgen(js_name = isSmallScreen)]
    pub fn is_small_screen() -> bool;
    #[wasm_bindgen(js_name = watchKeys)]
    pub fn watch_keys(command: &Listener);
    #[wasm_bindgen(js_name = showDialog)]
    pub fn show_dialog(dialog: &web_sys::Element);
    #[wasm_bindgen(js_name = restoreFocus)]
    pub fn restore_focus();
    #[wasm_bindgen(js_name = scrollToChosen)]
    pub fn scroll_to_chosen(list: &web_sys::Element);

    /// Milliseconds since the Unix epoch.
    pub fn now() -> f64;
    #[wasm_bindgen(js_name = writtenTime)]
    pub fn written_time(milliseconds: f64) -> String;
    #[wasm_bindgen(js_name = randomSeed)]
    pub fn random_seed() -> u32;

    #[wasm_bindgen(js_name = watchFiles)]
    pub fn watch_files(receive: &Receiver, admit: &Closure<dyn Fn(bool)>, loading: &Listener);
    #[wasm_bindgen(js_name = pickFiles)]
    pub fn pick_files();
    #[wasm_bindgen(js_name = fetchFiles)]
    pub fn fetch_files(addresses: &str);
    #[wasm_bindgen(js_name = cancelFetch)]
    pub fn cancel_fetch(number: u32);
    #[wasm_bindgen(js_name = unloadedAddresses)]
    pub fn unloaded_addresses() -> String;
    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = download)]
    pub fn download_bytes(name: &str, bytes: &[u8]);
    /// `bytes` has the files end to end, and `listing` is JSON of each one's name and size.
    #[wasm_bindgen(js_name = downloadZip)]
    pub fn download_zip(name: &str, listing: &str, bytes: &[u8]);
    pub async fn copy(text: &str) -> JsValue;

    #[wasm_bindgen(js_name = watchHistory)]
    pub fn watch_history(receive: &Listener);
    #[wasm_bindgen(js_name = pickHistory)]
    pub fn pick_history();
    #[wasm_bindgen(js_name = holdHistory)]
    pub fn hold_history(name: &str, text: &str) -> u32;

    /// JSON.
    pub fn examples() -> String;

    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &web_sys::Element, on_event: &Closure<dyn Fn(String, String)>) -> Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, id: &str, name: &str, kind: &str, text: &str, edits_elsewhere: u32);
    #[wasm_bindgen(method, js_name = setMatches)]
    pub fn set_matches(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = setDiagnostics)]
    pub fn set_diagnostics(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = setRuleMarks)]
    pub fn set_rule_marks(this: &Editor, json: &str);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, place_json: &str);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
