use anyhow::Result;
use rocready_report::explain;

use super::{Format, rule_named};
use crate::Outcome;
use crate::output::Output;

/// Show what a rule finds, why it matters and how to mend it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rocready explain\n  rocready explain triton-inline-ptx")]
pub struct Arguments {
    /// A rule's id; with none, every rule is listed
    rule: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    arguments.output.warn_unless_named_for(arguments.format);
    let rule = arguments.rule.as_deref().map(rule_named).transpose()?;
    let rules = rule.map_or_else(rocready_scan::rules, |rule| vec![rule]);
    arguments.output.write(|out| match (arguments.format, rule) {
        (Format::Json, _) => explain::json(&rules, out),
        (Format::Text, Some(rule)) => explain::page(rule, out),
        (Format::Text, None) => explain::list(&rules, out),
    })?;
    Ok(Outcome::Done)
}
