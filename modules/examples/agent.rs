//! The program that runs on a host. The controller's `build.rs` builds it and embeds it.

fn main() -> std::process::ExitCode {
    understudy_modules::agent::main()
}
