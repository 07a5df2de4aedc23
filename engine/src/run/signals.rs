//! Ctrl-C and SIGTERM: the first winds the run down, and the second ends it at once.

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::Exit;
use crate::project::prompt;

/// The token is cancelled by the first signal.
pub(super) fn listen() -> CancellationToken {
    let interrupted = CancellationToken::new();
    // Without handlers a signal still ends the run, only with no recap.
    if let (Ok(mut interrupt), Ok(mut terminate)) =
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    {
        let interrupted = interrupted.clone();
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                }
                prompt::restore_terminal();
                if interrupted.is_cancelled() {
                    std::process::exit(Exit::Interrupted.code().into());
                }
                interrupted.cancel();
                dsl::template::deadline::interrupt();
            }
        });
    }
    interrupted
}
