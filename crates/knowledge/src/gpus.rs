//! The AMD GPUs that a scan can target.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gpu {
    pub gfx: String,
    /// The best-known product comes first.
    pub products: Vec<String>,
    /// Lanes that run in lockstep; a CUDA warp has 32.
    pub wave: u32,
    /// The shared memory that one block can use.
    pub lds_kib: u32,
    pub fp8: Fp8,
    pub matrix_cores: MatrixCores,
    pub tf32: bool,
    /// What `torch.cuda.get_device_capability()` and `prop.major`, `prop.minor` report.
    pub capability: (u32, u32),
    pub textures: Textures,
    pub checked: String,
    pub sources: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fp8 {
    None,
    /// Another exponent bias than NVIDIA's: the same bits mean half the value.
    Fnuz,
    /// The formats that NVIDIA uses.
    Ocp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MatrixCores {
    None,
    Mfma,
    Wmma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Textures {
    None,
    /// No linear filter on float textures, and no layered surfaces.
    Partial,
    Full,
    Unknown,
}

#[derive(Debug, thiserror::Error)]
#[error("unknown GPU `{0}`; give `all`, a product such as MI300X or rx7900xtx, or one of {names}", names = gfx_names())]
pub struct UnknownGpu(String);

#[derive(Deserialize)]
struct Table {
    gpu: Vec<Gpu>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| crate::embedded("gpus", include_str!("../data/gpus.toml")));

pub fn all() -> &'static [Gpu] {
    &TABLE.gpu
}

/// The GPU with this gfx name or product name, however it is spelled.
pub fn named(name: &str) -> Result<&'static Gpu, UnknownGpu> {
    // `gfx90a:xnack-` is how ROCm's own tools print a target.
    let wanted = spelling(name.split(':').next().unwrap_or(name));
    all()
        .iter()
        .find(|gpu| gpu.gfx == wanted || gpu.products.iter().any(|product| spelling(product) == wanted))
        .ok_or_else(|| UnknownGpu(name.to_owned()))
}

/// The GPUs that a list of names stands for, each once and in the table's order.
pub fn select<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Vec<&'static Gpu>, UnknownGpu> {
    let mut chosen = Vec::new();
    for name in names.into_iter().flat_map(|list| list.split(',')).map(str::trim).filter(|name| !name.is_empty()) {
        if name.eq_ignore_ascii_case("all") {
            chosen.extend(all());
        } else {
            chosen.push(named(name)?);
        }
    }
    Ok(all().iter().filter(|gpu| chosen.contains(gpu)).collect())
}

impl Gpu {
    /// Instinct accelerators, which have no graphics pipeline.
    pub fn is_cdna(&self) -> bool {
        self.products[0].starts_with("MI")
    }
}

fn spelling(name: &str) -> String {
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase();
    let brands = ["amd", "instinct", "radeon", "ai", "pro", "rx"];
    brands.iter().fold(letters.as_str(), |rest, brand| rest.strip_prefix(brand).unwrap_or(rest)).to_owned()
}

fn gfx_names() -> String {
    all().iter().map(|gpu| gpu.gfx.as_str()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_found_in_any_spelling() {
        let spellings = [
            ("GFX942", "gfx942"),
            ("AMD Instinct MI300X", "gfx942"),
            ("rx7900xtx", "gfx1100"),
            ("Radeon PRO W7900", "gfx1100"),
            ("gfx90a:sramecc+:xnack-", "gfx90a"),
            ("strix-halo", "gfx1151"),
            ("MI455X", "gfx1250"),
            ("MI308X", "gfx942"),
            ("Radeon RX 9060 XT", "gfx1200"),
        ];
        for (name, gfx) in spellings {
            assert_eq!(named(name).unwrap().gfx, gfx);
        }
    }

    #[test]
    fn an_instinct_gpu_is_known_whatever_its_matrix_cores() {
        let instinct: Vec<_> = all().iter().filter(|gpu| gpu.is_cdna()).map(|gpu| &gpu.gfx).collect();
        assert_eq!(instinct, ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1250"]);
    }

    #[test]
    fn a_selection_names_each_gpu_once() {
        let chosen = select(["gfx1100, MI300X", "gfx942"]).unwrap();
        assert_eq!(chosen.iter().map(|gpu| &gpu.gfx).collect::<Vec<_>>(), ["gfx942", "gfx1100"]);
        assert_eq!(select(["ALL"]).unwrap().len(), all().len());
    }

    #[test]
    fn an_unknown_name_is_answered_with_the_known_ones() {
        let message = select(["h100"]).unwrap_err().to_string();
        assert!(message.contains("`h100`") && message.contains("gfx950"), "{message}");
    }

    #[test]
    fn every_row_is_dated_and_sourced() {
        for gpu in all() {
            assert!(gpu.checked.as_str() <= crate::DATE && !gpu.sources.is_empty(), "{}", gpu.gfx);
        }
    }
}
