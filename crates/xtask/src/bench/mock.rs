use super::Bench;

pub fn run(_: &mut Bench) -> anyhow::Result<()> {
    anyhow::bail!("`mock` has no benchmark yet")
}
