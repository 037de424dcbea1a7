use super::Bench;

pub fn run(_: &mut Bench) -> anyhow::Result<()> {
    anyhow::bail!("`triage` has no benchmark yet")
}
