//! Renders results, a module per format. Snapshots are written by `host`, and traces by `mock`.

mod chart;
pub mod doctor;
pub mod drift;
pub mod explain;
pub mod fix;
pub mod html;
mod markup;
pub mod mock;
pub mod scan;
pub mod skips;
mod table;
mod terminal;
pub mod triage;
pub mod verify;
mod wording;

use std::io::{self, Write};

/// A report as indented JSON, with a line feed after it.
fn write_json(report: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

/// The JSON Schema of a report.
fn schema_of<Report: schemars::JsonSchema>() -> String {
    let generator = schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Report>().as_value())
}
