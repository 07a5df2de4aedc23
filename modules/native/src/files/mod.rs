//! The modules that inspect and change files.

mod assemble;
mod blockinfile;
mod copy;
mod edit;
mod fetch;
mod file;
mod find;
mod ini_file;
mod lineinfile;
mod replace;
mod slurp;
mod stat;
mod temporary;
mod unarchive;

use crate::module::Module;

pub(super) const MODULES: &[Module] = &[
    Module::new::<assemble::Assemble>("assemble"),
    Module::new::<blockinfile::BlockInFile>("blockinfile"),
    Module::new::<copy::Copy>("copy"),
    Module::new::<fetch::Fetch>("fetch"),
    Module::new::<file::File>("file"),
    Module::new::<find::Find>("find"),
    Module::new::<ini_file::IniFile>("ini_file").in_collection("community.general"),
    Module::new::<lineinfile::LineInFile>("lineinfile"),
    Module::new::<replace::Replace>("replace"),
    Module::new::<slurp::Slurp>("slurp"),
    Module::new::<stat::Stat>("stat"),
    Module::new::<temporary::Tempfile>("tempfile"),
    Module::new::<unarchive::Unarchive>("unarchive"),
];
