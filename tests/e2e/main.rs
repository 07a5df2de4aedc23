//! Tests of the real binary. They share one executable, which keeps linking short.

mod ahead;
mod bridge;
mod cases;
mod check;
mod connection;
mod debugger;
mod files;
mod inputs;
mod install;
mod jobs;
mod language;
mod ledger;
mod lookups;
mod network;
mod pull;
mod rehearsal;
mod reports;
mod resume;
mod runner;
mod support;
mod system;
mod why;
