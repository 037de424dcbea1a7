//! The processors whose code can be run, and a table of how their generations differ.

use crate::decode::{self, Encoding};
use crate::ops::Minifloat;

/// An instruction set. Each has a column in `opcodes.tsv`, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx1100,
    Gfx1201,
}

pub(crate) struct Generation {
    pub name: &'static str,
    pub encoding: &'static Encoding,
    /// The most that a block can have.
    pub lds_bytes: u32,
    /// What `fp8` and `bf8` stand for in a mnemonic.
    pub fp8: [Minifloat; 2],
    /// Its dot and matrix products flush 16-bit denormals.
    pub flushes_products: bool,
    /// With error correction in the registers, a load into one half clears the other.
    pub clears_other_half: bool,
    /// How many neighbouring lanes `ds_permute` and `ds_bpermute` can reach.
    pub permute_reach: usize,
    /// Each lane of a WMMA instruction holds a whole row of A, so the groups of 16 lanes hold the same.
    pub repeats_factors: bool,
    /// A release to the whole GPU writes a cache back. Elsewhere it only waits for its stores.
    pub releases_by_write_back: bool,
    /// The block's id arrives in the trap handler's registers, and not after the kernel's arguments.
    pub has_ids_in_trap_registers: bool,
    /// Where the word that describes a block holds the wave's number.
    pub wave_id_shift: u32,
    /// The hardware register that counts cycles, and its width.
    pub cycle_counter: Option<(u8, u32)>,
}

const CDNA2: Generation = Generation {
    name: "gfx90a",
    encoding: &decode::GFX90A,
    lds_bytes: 64 << 10,
    fp8: Minifloat::FNUZ,
    flushes_products: true,
    clears_other_half: true,
    permute_reach: 64,
    repeats_factors: false,
    releases_by_write_back: false,
    has_ids_in_trap_registers: false,
    wave_id_shift: 6,
    cycle_counter: None,
};

const CDNA3: Generation = Generation {
    name: "gfx942",
    encoding: &decode::GFX94,
    flushes_products: false,
    releases_by_write_back: true,
    ..CDNA2
};

const CDNA4: Generation = Generation { name: "gfx950", lds_bytes: 160 << 10, fp8: Minifloat::OCP, ..CDNA3 };

const RDNA3: Generation = Generation {
    name: "gfx1100",
    encoding: &decode::GFX11,
    flushes_products: false,
    clears_other_half: false,
    permute_reach: 32,
    repeats_factors: true,
    wave_id_shift: 20,
    cycle_counter: Some((29, 20)),
    ..CDNA2
};

const RDNA4: Generation = Generation {
    name: "gfx1201",
    encoding: &decode::GFX12,
    fp8: Minifloat::OCP,
    permute_reach: 64,
    repeats_factors: false,
    has_ids_in_trap_registers: true,
    cycle_counter: Some((29, 32)),
    ..RDNA3
};

impl Target {
    pub const ALL: [Self; 5] = [Self::Gfx90a, Self::Gfx942, Self::Gfx950, Self::Gfx1100, Self::Gfx1201];

    /// The target with this gfx name, such as `gfx942`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.generation().name
    }

    pub(crate) fn generation(self) -> &'static Generation {
        [&CDNA2, &CDNA3, &CDNA4, &RDNA3, &RDNA4][self as usize]
    }
}
