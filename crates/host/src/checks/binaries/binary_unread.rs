//! Could all the GPU code be read?

use crate::checks::prelude::*;

pub const ID: &str = "binary-unread";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let files = machine.binaries.iter().flat_map(|binary| &binary.files);
    let unread: Vec<_> = files.filter_map(|file| Some(format!("{}: {}", file.path, file.unread.as_ref()?))).collect();
    unread.first()?;
    Some(unknown(format!("The GPU code of {} could not be read", count(unread.len(), "file"))).evidence(unread))
}
