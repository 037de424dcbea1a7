use super::Bench;

pub fn run(_: &mut Bench) -> anyhow::Result<()> {
    anyhow::bail!("`drift` has no benchmark yet")
}
