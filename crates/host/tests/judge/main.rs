//! Judges an invented healthy machine, saved in version 1 of the format, with one thing changed at a time.

mod faults;
mod file;
mod fixes;
mod installs;

use rocready_host::{Check, Snapshot};
use serde_json::Value;

const HEALTHY: &str = include_str!("healthy-v1.json");

/// Each change is `POINTER=JSON`, or `NAME=text` for a variable, with ` & ` between them. `*` stands for 0 and 1.
fn changed(changes: &str) -> Snapshot {
    let mut saved: Value = serde_json::from_str(HEALTHY).unwrap();
    for (place, value) in changes.split(" & ").filter_map(|change| change.split_once('=')) {
        if !place.starts_with('/') {
            saved["variables"][place] = value.into();
            continue;
        }
        for place in ["0", "1"].map(|index| place.replace('*', index)) {
            let place = place.replace("/inductor.", "/python/settings/torch._inductor.config.");
            let place = place.replace("/dynamo.", "/python/settings/torch._dynamo.config.");
            *saved.pointer_mut(&place).expect(&place) = serde_json::from_str(value).expect(value);
        }
    }
    Snapshot::parse(saved.to_string().into_bytes()).unwrap()
}

fn check(changes: &str, id: &str) -> Check {
    rocready_host::judge(&changed(changes)).into_iter().find(|check| check.id == id).expect(id)
}
