//! Hosts between commas, as in `-i web1,web2:2222`.

use super::Source;
use crate::diagnostic::Result;
use crate::inventory::{GroupId, split_port};
use crate::value::Map;

pub(super) fn read(source: &mut Source) -> Result<()> {
    for (name, port) in words(source.name).map(split_port) {
        source.add_host(name, port, GroupId::UNGROUPED)?;
    }
    Ok(())
}

pub(super) fn read_with_ranges(source: &mut Source) -> Result<()> {
    words(source.name)
        .try_for_each(|word| source.add_hosts(word, GroupId::UNGROUPED, &Map::default()))
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|word| !word.is_empty())
}
