//! Whether a run sends tasks ahead, and how many round trips it has waited for.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dsl::diagnostic::Diagnostic;
use dsl::settings::{Settings, understudy};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::calm::{Calm, Stir};
use crate::early::Lead;
use crate::link::Link;

/// On a quicker link, rendering each task twice costs more than its round trip.
const DISTANT: Duration = Duration::from_millis(4);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SendingAhead {
    /// To distant hosts.
    #[default]
    Auto,
    Always,
    Never,
}

pub struct Traffic {
    pub sending_ahead: SendingAhead,
    pub(crate) calm: Arc<Calm>,
    scouts: OnceLock<UnboundedSender<Lead>>,
    round_trips: AtomicU64,
    early_answers: AtomicU64,
}

impl Traffic {
    pub(crate) fn new(settings: &Settings) -> Result<Self, Diagnostic> {
        use SendingAhead::{Always, Auto, Never};
        let choices = [("auto", Auto), ("always", Always), ("never", Never)];
        let sending_ahead = settings.choice(&understudy::SEND_AHEAD, &choices)?.unwrap_or_default();
        let (calm, scouts, round_trips, early_answers) = Default::default();
        Ok(Self { sending_ahead, calm, scouts, round_trips, early_answers })
    }

    /// The requests behind which others may be sent. Until this is called, there are none.
    pub fn leads(&self) -> UnboundedReceiver<Lead> {
        let (scouts, leads) = mpsc::unbounded_channel();
        self.scouts.get_or_init(|| scouts);
        leads
    }

    /// No early answer outlasts this.
    pub fn stir(&self) -> Stir {
        self.calm.stir()
    }

    pub fn summary(&self) -> String {
        let (waited, early) = (self.round_trips.load(Relaxed), self.early_answers.load(Relaxed));
        format!("Round trips to agents: {waited}. Requests answered ahead of their turn: {early}.")
    }

    pub(crate) fn scouts_for(&self, link: &Link) -> Option<&UnboundedSender<Lead>> {
        self.scouts.get().filter(|_| match self.sending_ahead {
            SendingAhead::Auto => link.round_trip().is_some_and(|time| time >= DISTANT),
            SendingAhead::Always => true,
            SendingAhead::Never => false,
        })
    }

    pub(crate) fn note_round_trip(&self) {
        self.round_trips.fetch_add(1, Relaxed);
    }

    pub(crate) fn note_early_answer(&self) {
        self.early_answers.fetch_add(1, Relaxed);
    }
}
