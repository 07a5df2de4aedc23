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
    Module::new::<assemble::Assemble>("assemble").with_check_mode(),
    Module::new::<blockinfile::BlockInFile>("blockinfile").with_check_mode(),
    Module::new::<copy::Copy>("copy").with_check_mode(),
    Module::new::<fetch::Fetch>("fetch"),
    Module::new::<file::File>("file").with_check_mode(),
    Module::new::<find::Find>("find").with_check_mode(),
    Module::new::<ini_file::IniFile>("ini_file")
        .with_check_mode()
        .in_collection("community.general"),
    Module::new::<lineinfile::LineInFile>("lineinfile").with_check_mode(),
    Module::new::<replace::Replace>("replace").with_check_mode(),
    Module::new::<slurp::Slurp>("slurp").with_check_mode(),
    Module::new::<stat::Stat>("stat").with_check_mode(),
    Module::new::<temporary::Tempfile>("tempfile"),
    Module::new::<unarchive::Unarchive>("unarchive").with_check_mode(),
];
