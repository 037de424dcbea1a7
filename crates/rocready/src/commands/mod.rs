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
pub mod toolchain;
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
        if rocready_host::ids().any(|check| check.eq_ignore_ascii_case(id)) {
            return anyhow!("`{id}` is not a rule, but a check of a machine; `rocready doctor --all` shows it");
        }
        if rocready_triage::catalog::causes().iter().any(|cause| cause.id.eq_ignore_ascii_case(id)) {
            return anyhow!("`{id}` is not a rule, but a cause of failed runs; `rocready triage --list` describes it");
        }
        let likeness = |rule: &Rule| strsim::sorensen_dice(id, rule.id);
        let nearest =
            rules().into_iter().filter(|rule| likeness(rule) > 0.3).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let guess = nearest.map(|rule| format!(" did you mean `{}`?", rule.id)).unwrap_or_default();
        anyhow!("unknown rule `{id}`;{guess} `rocready explain` lists them all")
    })
}
