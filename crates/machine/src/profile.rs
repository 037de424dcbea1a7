//! The GPUs that the mock can be.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx1100,
    Gfx1201,
    /// The stand-in of the `wrong-isa` fault. It runs gfx1100's instructions, so a runtime's own kernels still work.
    Gfx1102,
}

/// What a GPU says about itself.
#[derive(Debug)]
pub struct Facts {
    pub gfx: &'static str,
    /// The processor whose instructions it runs.
    pub instruction_set: &'static str,
    /// What follows `gfx` in a target id.
    pub features: &'static str,
    pub product: &'static str,
    pub target_version: u32,
    pub pci_device: u32,
    pub wave: u32,
    pub lds_bytes: u32,
    pub memory: u64,
    pub memory_bus_bits: u32,
    pub memory_mhz: u32,
    pub clock_mhz: u32,
    pub compute_units: u32,
    pub simds_per_unit: u32,
    pub waves_per_simd: u32,
    pub shader_engines: u32,
    pub arrays_per_engine: u32,
    pub compute_dies: u32,
    pub cache_line: u32,
    /// Levels 1 to 3.
    pub cache_kib: [u32; 3],
    /// Whether GPUs are joined by XGMI links, and not only by PCIe.
    pub has_xgmi: bool,
}

const GFX90A: Facts = Facts {
    gfx: "gfx90a",
    instruction_set: "gfx90a",
    features: ":sramecc+:xnack-",
    product: "AMD Instinct MI210 (mock)",
    target_version: 90010,
    pci_device: 0x740f,
    wave: 64,
    lds_bytes: 64 << 10,
    memory: 64 << 30,
    memory_bus_bits: 4096,
    memory_mhz: 1600,
    clock_mhz: 1700,
    compute_units: 104,
    simds_per_unit: 4,
    waves_per_simd: 8,
    shader_engines: 8,
    arrays_per_engine: 1,
    compute_dies: 1,
    cache_line: 64,
    cache_kib: [16, 8192, 0],
    has_xgmi: true,
};

const GFX942: Facts = Facts {
    gfx: "gfx942",
    instruction_set: "gfx942",
    product: "AMD Instinct MI300X (mock)",
    target_version: 90402,
    pci_device: 0x74a1,
    memory: 192 << 30,
    memory_bus_bits: 8192,
    memory_mhz: 1300,
    clock_mhz: 2100,
    compute_units: 304,
    shader_engines: 32,
    compute_dies: 8,
    cache_line: 128,
    cache_kib: [32, 4096, 262_144],
    ..GFX90A
};

const GFX950: Facts = Facts {
    gfx: "gfx950",
    instruction_set: "gfx950",
    product: "AMD Instinct MI355X (mock)",
    target_version: 90500,
    pci_device: 0x75a3,
    lds_bytes: 160 << 10,
    memory: 288 << 30,
    memory_mhz: 2000,
    clock_mhz: 2400,
    compute_units: 256,
    ..GFX942
};

const GFX1100: Facts = Facts {
    gfx: "gfx1100",
    instruction_set: "gfx1100",
    features: "",
    product: "Radeon RX 7900 XTX (mock)",
    target_version: 110_000,
    pci_device: 0x744c,
    wave: 32,
    lds_bytes: 64 << 10,
    memory: 24 << 30,
    memory_bus_bits: 384,
    memory_mhz: 1249,
    clock_mhz: 2300,
    compute_units: 96,
    simds_per_unit: 2,
    waves_per_simd: 16,
    shader_engines: 6,
    arrays_per_engine: 2,
    compute_dies: 1,
    cache_line: 128,
    cache_kib: [32, 6144, 98_304],
    has_xgmi: false,
};

const GFX1201: Facts = Facts {
    gfx: "gfx1201",
    instruction_set: "gfx1201",
    product: "Radeon RX 9070 XT (mock)",
    target_version: 120_001,
    pci_device: 0x7550,
    memory: 16 << 30,
    memory_bus_bits: 256,
    memory_mhz: 1258,
    clock_mhz: 2400,
    compute_units: 64,
    shader_engines: 4,
    cache_line: 256,
    cache_kib: [32, 8192, 65_536],
    ..GFX1100
};

const GFX1102: Facts = Facts {
    gfx: "gfx1102",
    product: "Radeon RX 7600 (mock)",
    target_version: 110_002,
    pci_device: 0x7480,
    memory: 8 << 30,
    memory_bus_bits: 128,
    compute_units: 32,
    shader_engines: 2,
    cache_kib: [32, 2048, 32_768],
    ..GFX1100
};

impl Profile {
    /// Those that `--target` takes.
    pub const TARGETS: [Self; 5] = [Self::Gfx90a, Self::Gfx942, Self::Gfx950, Self::Gfx1100, Self::Gfx1201];

    pub fn named(gfx: &str) -> Option<Self> {
        Self::TARGETS.into_iter().find(|profile| profile.facts().gfx == gfx)
    }

    pub fn facts(self) -> &'static Facts {
        match self {
            Self::Gfx90a => &GFX90A,
            Self::Gfx942 => &GFX942,
            Self::Gfx1100 => &GFX1100,
            Self::Gfx950 => &GFX950,
            Self::Gfx1201 => &GFX1201,
            Self::Gfx1102 => &GFX1102,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // The library does not use the knowledge crate, or it would be rebuilt whenever a table changes.
    #[test]
    fn profiles_agree_with_the_gpu_table() {
        for facts in Profile::TARGETS.map(Profile::facts) {
            let gpu = rocready_knowledge::gpus::named(facts.product.trim_end_matches(" (mock)")).unwrap();
            assert_eq!((gpu.gfx.as_str(), gpu.wave, gpu.lds_kib << 10), (facts.gfx, facts.wave, facts.lds_bytes));
            assert_eq!(gpu.capability, (facts.target_version / 10_000, facts.target_version / 100 % 100));
        }
    }
}
