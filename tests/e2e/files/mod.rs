//! Modules against ansible-core's recorded results, and what Understudy promises beyond them.

mod differential;
mod generated;
mod odd_bytes;
mod places;
mod safety;
mod transfer;
