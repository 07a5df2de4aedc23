//! Background jobs, as the controller sees them: tasks with `async`, and `understudy jobs`.

mod desk;
mod fleet;
mod register;
pub(crate) mod results;
mod secrets;
mod tail;
mod task;

pub(crate) use desk::{Desk, misfit, text_variable};
pub use fleet::{Errand, Extent, KEPT_FOR, Order, Stream, Survey};
pub(crate) use register::Register;
pub(crate) use task::{run_as_job, wait_for_retry};
