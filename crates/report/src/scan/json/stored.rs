//! Opens a report that was saved.

use serde::Deserialize;

use super::{Report, SCHEMA};

/// Reads a stored report, or says why it is none.
pub fn read(text: &str) -> Result<Report<'static>, String> {
    #[derive(Deserialize)]
    struct Head {
        schema: Option<String>,
    }
    let head: Head = serde_json::from_str(text).map_err(|error| format!("it is not a JSON report: {error}"))?;
    match head.schema.as_deref() {
        Some(SCHEMA) => {
            serde_json::from_str(text).map_err(|error| format!("it is not a whole {SCHEMA} report: {error}"))
        }
        _ => Err(format!("it is not a {SCHEMA} report; write one with `rocready scan --format json`")),
    }
}
