use crate::Outcome;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<Outcome> {
    anyhow::bail!("`mock` is not built yet")
}
