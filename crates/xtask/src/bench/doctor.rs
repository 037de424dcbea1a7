use super::Bench;

pub fn run(_: &mut Bench) -> anyhow::Result<()> {
    anyhow::bail!("`doctor` has no benchmark yet")
}
