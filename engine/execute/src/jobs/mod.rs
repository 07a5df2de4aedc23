//! Background jobs, as the controller sees them.

mod desk;
mod register;
mod results;
mod secrets;
mod status;
mod tail;
mod task;

use wire::jobs::Answer;

use crate::step::Step;

pub use desk::{Desk, misfit};
pub use register::Register;
pub(crate) use results::{JOB_ID, overrun};
pub use tail::Tail;
pub(crate) use task::{NAME, tell, unprepared, wait_for_retry};

/// One step's dealings with the jobs of its host.
pub(crate) struct Jobs<'a> {
    pub step: &'a Step,
    pub desk: Desk,
    pub register: &'a Register,
}

impl Jobs<'_> {
    /// The host's answer about a job, or the result that was erased from it.
    async fn read(&self, id: &str, answer: Answer) -> Answer {
        self.register.secrets.read(self.step, &self.desk, id, answer).await
    }
}
