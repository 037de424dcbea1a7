//! Renders results, a module per format. The only crate that serialises.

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
mod terminal;
pub mod triage;
pub mod verify;
mod wording;

/// The JSON Schema of a report.
fn schema_of<Report: schemars::JsonSchema>() -> String {
    let generator = schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Report>().as_value())
}
