//! The 64 bytes behind a `<kernel>.kd` symbol, as LLVM's "User Guide for AMDGPU Backend" lays them out.

/// A kernel descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// Bytes of static LDS for each block.
    pub lds_size: u32,
    /// Bytes of scratch memory for each thread, without any dynamic stack.
    pub scratch_size: u32,
    pub kernarg_size: u32,
    /// From the descriptor's address to the first instruction.
    pub entry_offset: i64,
    pub(crate) rsrc1: u32,
    pub(crate) rsrc2: u32,
    pub(crate) properties: u16,
    pub(crate) preload: u16,
}

impl Descriptor {
    pub const SIZE: usize = 64;

    pub fn parse(bytes: &[u8; Self::SIZE]) -> Self {
        let field = |at: usize, size: usize| {
            bytes[at..at + size].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
        };
        Self {
            lds_size: field(0, 4) as u32,
            scratch_size: field(4, 4) as u32,
            kernarg_size: field(8, 4) as u32,
            entry_offset: field(16, 8) as i64,
            rsrc1: field(48, 4) as u32,
            rsrc2: field(52, 4) as u32,
            properties: field(56, 2) as u16,
            preload: field(58, 2) as u16,
        }
    }

    /// 32 or 64.
    pub fn wave_size(&self) -> u32 {
        if self.properties & 1 << 10 != 0 { 32 } else { 64 }
    }

    /// Whether the kernel recurses or calls through pointers, so that `scratch_size` is only a lower bound.
    pub fn uses_dynamic_stack(&self) -> bool {
        self.properties & 1 << 11 != 0
    }
}
