use crate::Outcome;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<Outcome> {
    anyhow::bail!("`drift` is not built yet")
}
