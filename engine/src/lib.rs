//! Runs a task graph on hosts, and reports what happens as events.

mod actions;
pub mod bridge;
mod catalog;
pub mod check;
pub mod connection;
pub mod events;
pub mod jobs;
pub mod journal;
pub mod lookups;
pub mod project;
pub mod queue;
pub mod report;
pub mod run;
mod services;
mod strategy;
mod worker;
