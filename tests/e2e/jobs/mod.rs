//! Background jobs, the host queue, and the modules that run commands.

mod command_line;
mod faults;
mod playbooks;
mod queue;
mod secrets;
