//! The command line: arguments and wiring, no logic.

mod cli;

use std::process::ExitCode;

/// Rendering makes many small values on many threads, which the C library's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static AGENTS: engine::Agents = include!(concat!(env!("OUT_DIR"), "/agents.rs"));

/// Blocks and imports are read by recursion, as deep as their limits allow.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    if let Some(status) = engine::act_as_askpass() {
        return status;
    }
    // A panic's message may quote a secret. Whoever catches it reports it, under `no_log`.
    std::panic::set_hook(Box::new(|panic| {
        panic.location().inspect(|at| cli::remark(&format!("understudy: a bug was hit at {at}")));
    }));
    let program = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(cli::main);
    program.ok().and_then(|program| program.join().ok()).unwrap_or(ExitCode::from(250))
}
