pub mod completions;
pub mod doctor;
pub mod drift;
pub mod explain;
pub mod fix;
pub mod leaderboard;
pub mod man;
pub mod mock;
pub mod scan;
pub mod serve;
pub mod skips;
pub mod triage;
pub mod verify;

use anyhow::{Result, anyhow};
use rocready_scan::{Rule, rules};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// The rule with this id, or an error that suggests the nearest one.
pub fn rule_named(id: &str) -> Result<&'static Rule> {
    Rule::named(id).ok_or_else(|| {
        let likeness = |rule: &Rule| strsim::sorensen_dice(id, rule.id);
        let nearest =
            rules().into_iter().filter(|rule| likeness(rule) > 0.3).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let guess = nearest.map(|rule| format!(" did you mean `{}`?", rule.id)).unwrap_or_default();
        anyhow!("unknown rule `{id}`;{guess} `rocready explain` lists them all")
    })
}
