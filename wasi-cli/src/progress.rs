//! A progress bar on stderr, while that is a terminal. Under WASI there is none.

#[cfg(not(target_family = "wasm"))]
pub struct Progress(indicatif::ProgressBar);

#[cfg(not(target_family = "wasm"))]
impl Progress {
    /// Counts the bytes of these files. A pipe has no length, so it gets a count without a bar.
    pub fn of_files<'a>(paths: impl Iterator<Item = &'a String>) -> Self {
        use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

        let length = |path| std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file).map(|file| file.len());
        let (bar, template) = match paths.map(length).sum::<Option<u64>>() {
            Some(total) => (ProgressBar::new(total), "{spinner} [{bar:30}] {bytes} of {total_bytes}  {wide_msg}"),
            None => (ProgressBar::new_spinner(), "{spinner} {bytes}  {wide_msg}"),
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = bar.with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(std::time::Duration::from_millis(100));
        }
        Self(bar)
    }

    pub fn advance(&self, bytes: u64) {
        self.0.inc(bytes);
    }

    pub fn say(&self, activity: &str) {
        self.0.set_message(activity.to_owned());
    }

    /// Starts again, as a bar that is told what share of the work is done.
    pub fn of_shares(&self, activity: &str) -> impl Fn(f64) + use<> {
        const STEPS: f64 = 1000.0;
        let bar = self.0.clone();
        let style = indicatif::ProgressStyle::with_template("{spinner} [{bar:30}] {percent}%  {wide_msg}");
        style.into_iter().for_each(|style| bar.set_style(style.progress_chars("=> ")));
        bar.set_length(STEPS as u64);
        bar.set_position(0);
        self.say(activity);
        move |share| bar.set_position((share * STEPS) as u64)
    }

    pub fn finish(self) {
        self.0.finish_and_clear();
    }
}

#[cfg(target_family = "wasm")]
pub struct Progress;

#[cfg(target_family = "wasm")]
impl Progress {
    pub fn of_files<'a>(_: impl Iterator<Item = &'a String>) -> Self {
        Self
    }

    pub fn advance(&self, _: u64) {}

    pub fn say(&self, _: &str) {}

    pub fn of_shares(&self, _: &str) -> impl Fn(f64) + use<> {
        |_| {}
    }

    pub fn finish(self) {}
}
