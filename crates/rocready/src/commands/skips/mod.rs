use crate::Outcome;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<Outcome> {
    anyhow::bail!("`skips` is not built yet")
}
