//! Answers to `*_get_info`, each at exactly the width that the client has room for.

use std::sync::Mutex;

use crate::status::Status;
use crate::{launcher, lock};

pub type Bytes = Vec<u8>;

pub fn flag(value: bool) -> Bytes {
    vec![value.into()]
}

pub fn u16s(values: &[u16]) -> Bytes {
    values.iter().flat_map(|value| value.to_ne_bytes()).collect()
}

pub fn u32s(values: &[u32]) -> Bytes {
    values.iter().flat_map(|value| value.to_ne_bytes()).collect()
}

pub fn u64s(values: &[u64]) -> Bytes {
    values.iter().flat_map(|value| value.to_ne_bytes()).collect()
}

/// A `char[width]`, filled up with NULs.
pub fn text(value: &str, width: usize) -> Bytes {
    value.bytes().take(width - 1).chain(std::iter::repeat(0)).take(width).collect()
}

/// Runtimes ask for attributes that may be too new, and cope with a refusal. So the program goes on.
pub fn unknown(of: &'static str, attribute: u32) -> Status {
    static REPORTED: Mutex<Vec<(&str, u32)>> = Mutex::new(Vec::new());
    let mut reported = lock(&REPORTED);
    if !reported.contains(&(of, attribute)) {
        reported.push((of, attribute));
        launcher::say(format_args!("attribute {attribute:#x} of {of} is not implemented, and was refused"));
    }
    Status::INVALID_ARGUMENT
}
