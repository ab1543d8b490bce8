//! The `allot` command.

fn main() -> std::process::ExitCode {
    allot_cli::run()
}
