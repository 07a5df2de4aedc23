//! apt's repositories, and the keys that sign them.

pub mod deb822;
pub mod key;
mod list;
mod ppa;
pub mod repository;

const FOLDER: &str = "/etc/apt/sources.list.d";
