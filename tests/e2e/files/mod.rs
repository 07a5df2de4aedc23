//! Modules against ansible-core's recorded results, and what Understudy promises beyond them.

mod differential;
mod safety;
mod transfer;
