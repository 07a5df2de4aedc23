//! Runs a task graph on hosts, and reports what happens as events.

pub mod actions;
pub mod bridge;
pub mod connection;
pub mod events;
pub mod jobs;
pub mod lookups;
pub mod project;
pub mod queue;
pub mod report;
pub mod run;
pub mod strategy;
pub mod worker;
