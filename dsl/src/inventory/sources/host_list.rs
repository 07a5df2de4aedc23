//! Hosts between commas, as in `-i web1,web2:2222`.

use super::Source;
use crate::diagnostic::{Diagnostic, Result};
use crate::inventory::{GroupId, address, split_port};
use crate::value::Map;

pub(super) fn read(source: &mut Source) -> Result<()> {
    for (name, port) in words(source.name).map(split_port) {
        source.add_host(name, port, GroupId::UNGROUPED)?;
    }
    Ok(())
}

pub(super) fn read_with_ranges(source: &mut Source) -> Result<()> {
    for word in words(source.name) {
        match source.add_hosts(word, GroupId::UNGROUPED, &Map::default()) {
            Err(cause) if address::parse(word).is_none() => {
                let message =
                    format!("Unable to parse address from hostname, leaving unchanged: {cause}");
                source.reader.loader.warn(Diagnostic::new(message));
                source.add_host(word, None, GroupId::UNGROUPED)?;
            }
            added => added?,
        }
    }
    Ok(())
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|word| !word.is_empty())
}
