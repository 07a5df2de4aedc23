//! The command line: arguments and wiring, no logic.

mod cli;

use std::process::ExitCode;

use engine::AgentImage;

const AGENT: AgentImage = AgentImage {
    bytes: include_bytes!(env!("UNDERSTUDY_AGENT_PATH")),
    sha256: env!("UNDERSTUDY_AGENT_SHA256"),
};

/// Blocks and imports are read by recursion, as deep as their limits allow.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    // A panic's message may quote a secret. Whoever catches it reports it, under `no_log`.
    std::panic::set_hook(Box::new(|panic| {
        panic.location().inspect(|at| cli::remark(&format!("understudy: a bug was hit at {at}")));
    }));
    let program = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(cli::main);
    program.ok().and_then(|program| program.join().ok()).unwrap_or(ExitCode::from(250))
}
