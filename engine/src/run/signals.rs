//! Ctrl-C and SIGTERM. The first winds the run down and lets its commands clean up, and the second
//! kills them.

use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use engine_core::Exit;
use engine_core::terminal::prompt;
use execute::Services;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use wire::protocol::Urgency;

/// A wait for commands is explained once it has lasted this long.
const NOTICEABLE: Duration = Duration::from_secs(1);
/// How long the hosts get to confirm that they have killed their commands.
const LAST_WAIT: Duration = Duration::from_secs(2);

/// The token is cancelled by the first signal.
pub(super) fn listen(services: &Arc<Services>) -> CancellationToken {
    let interrupted = CancellationToken::new();
    // Without handlers a signal still ends the run, only with no recap.
    let _ = start(Arc::downgrade(services), interrupted.clone());
    interrupted
}

/// On a thread of its own, since renders may occupy all of the run's.
fn start(services: Weak<Services>, interrupted: CancellationToken) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let signals = {
        let _inside = runtime.enter();
        Signals([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?])
    };
    let listen = move || runtime.block_on(respond(signals, &services, &interrupted));
    std::thread::Builder::new().spawn(listen).map(drop)
}

async fn respond(mut signals: Signals, services: &Weak<Services>, interrupted: &CancellationToken) {
    let interrupt = |urgency| services.upgrade().map(|it| it.means.connections.interrupt(urgency));
    signals.next().await;
    // The hosts hear of it before any task is cancelled.
    let stopped = interrupt(Urgency::Gentle);
    interrupted.cancel();
    dsl::template::deadline::interrupt();
    let explain = async {
        if let Some(stopped) = stopped
            && timeout(NOTICEABLE, stopped).await.is_err()
            && let Some(services) = services.upgrade()
        {
            let text = "Running commands have 30 s to stop, and a package manager may finish. \
                        Interrupt again to kill them.";
            services.events.note(0, text);
        }
        std::future::pending().await
    };
    tokio::select! {
        () = signals.next() => {}
        () = explain => {}
    }
    if let Some(killed) = interrupt(Urgency::Immediate) {
        let _ = timeout(LAST_WAIT, killed).await;
    }
    std::process::exit(Exit::Interrupted.code().into());
}

struct Signals([Signal; 2]);

impl Signals {
    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        prompt::restore_terminal();
    }
}
