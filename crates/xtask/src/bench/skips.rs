use super::Bench;

pub fn run(_: &mut Bench) -> anyhow::Result<()> {
    anyhow::bail!("`skips` has no benchmark yet")
}
