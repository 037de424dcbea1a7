//! Where each generation keeps the fields of its instructions. Bits are numbered through the whole instruction.

use super::opcodes::Format::{self, *};

/// The lowest bit of a field, and its width.
pub type Bits = (u32, u32);

pub struct Encoding {
    /// The formats that differ between generations.
    pub formats: &'static [Prefix],
    pub scalar_memory: ScalarMemory,
    pub flat: FlatFields,
    pub buffer: BufferFields,
    /// In an LDS instruction, the bit that asks for the global data share.
    pub gds: u32,
    pub has_accumulators: bool,
    pub has_sdwa: bool,
    /// VOP3 may have a literal or DPP, and there is DPP8.
    pub has_long_operands: bool,
    /// The top bit of a 16-bit operand's register picks a half, and a 16-bit result keeps the other.
    pub has_half_registers: bool,
    /// `v_cmpx` writes no other register than EXEC.
    pub cmpx_writes_only_exec: bool,
    /// The codes of `m0` and of `null`.
    pub m0: u32,
    pub null: u32,
}

/// An instruction has this format if its first dword starts with `bits`, of which there are `width`.
pub struct Prefix {
    pub format: Format,
    pub width: u32,
    pub bits: u32,
    /// Bits of the first dword that must be as given too: a mask, and their values.
    pub also: (u32, u32),
    pub opcode: Bits,
    /// In dwords, without a literal or a DPP or SDWA word.
    pub length: usize,
}

pub struct ScalarMemory {
    pub offset: Bits,
    /// Bits 14 and 17 say which of the two offsets there are. Otherwise there are always both.
    pub has_offset_switches: bool,
    pub coherent: &'static [u32],
}

/// What the vector memory formats share.
#[derive(Clone, Copy)]
pub struct Operands {
    pub vector: u32,
    pub data: u32,
    pub result: u32,
    pub offset: Bits,
    /// An atomic gives back the old value.
    pub returns: u32,
    /// Any of these takes an access past the nearest cache, as atomic and volatile ones must go.
    pub coherent: &'static [u32],
    /// What is loaded goes to LDS.
    pub to_lds: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct FlatFields {
    pub operands: Operands,
    pub base: u32,
    pub no_base: u32,
    /// The offset of a flat address, unlike the others, has no sign.
    pub is_offset_unsigned: bool,
    /// Whether a scratch address has a vector part. Without this bit, it has one unless it has a base.
    pub scratch_has_vector: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct BufferFields {
    pub operands: Operands,
    /// Its value times `resource_step` is the first register of the resource.
    pub resource: Bits,
    pub resource_step: u32,
    pub base: Bits,
    pub has_offset: u32,
    pub has_index: u32,
    pub wants_status: Option<u32>,
}

const fn prefix(format: Format, width: u32, bits: u32, opcode: Bits, length: usize) -> Prefix {
    Prefix { format, width, bits, also: (0, 0), opcode, length }
}

const fn segment(format: Format, shift: u32, number: u32) -> Prefix {
    Prefix { also: (3 << shift, number << shift), ..prefix(format, 6, 0x37, (18, 7), 2) }
}

/// The formats that all generations have alike. Longer prefixes come first.
pub const SHORT_FORMATS: &[Prefix] = &[
    prefix(Sop1, 9, 0x17d, (8, 8), 1),
    prefix(Sopc, 9, 0x17e, (16, 7), 1),
    prefix(Sopp, 9, 0x17f, (16, 7), 1),
    prefix(Sopk, 4, 0xb, (23, 5), 1),
    prefix(Sop2, 2, 2, (23, 7), 1),
    prefix(Vop1, 7, 0x3f, (9, 8), 1),
    prefix(Vopc, 7, 0x3e, (17, 8), 1),
    prefix(Vop2, 1, 0, (25, 6), 1),
];

const GFX90A_FLAT: Operands =
    Operands { vector: 32, data: 40, result: 56, offset: (0, 13), returns: 16, coherent: &[16], to_lds: Some(13) };
const GFX90A_BUFFER: Operands =
    Operands { result: 40, offset: (0, 12), returns: 14, coherent: &[14], to_lds: Some(16), ..GFX90A_FLAT };

pub const GFX90A: Encoding = Encoding {
    formats: &[
        prefix(Smem, 6, 0x30, (18, 8), 2),
        prefix(Vop3p, 9, 0x1a7, (16, 7), 2),
        prefix(Vop3, 6, 0x34, (16, 10), 2),
        prefix(Ds, 6, 0x36, (17, 8), 2),
        segment(Flat, 14, 0),
        segment(Scratch, 14, 1),
        segment(Global, 14, 2),
        prefix(Mubuf, 6, 0x38, (18, 7), 2),
        prefix(Mtbuf, 6, 0x3a, (15, 4), 2),
        prefix(Mimg, 6, 0x3c, (18, 7), 2),
    ],
    scalar_memory: ScalarMemory { offset: (32, 21), has_offset_switches: true, coherent: &[16] },
    flat: FlatFields {
        operands: GFX90A_FLAT,
        base: 48,
        no_base: 0x7f,
        is_offset_unsigned: true,
        scratch_has_vector: None,
    },
    buffer: BufferFields {
        operands: GFX90A_BUFFER,
        resource: (48, 5),
        resource_step: 4,
        base: (56, 8),
        has_offset: 12,
        has_index: 13,
        wants_status: None,
    },
    gds: 16,
    has_accumulators: true,
    has_sdwa: true,
    has_long_operands: false,
    has_half_registers: false,
    cmpx_writes_only_exec: false,
    m0: 124,
    null: 125,
};

pub const GFX94: Encoding = Encoding {
    flat: FlatFields {
        operands: Operands { coherent: &[16, 25], to_lds: None, ..GFX90A_FLAT },
        scratch_has_vector: Some(13),
        ..GFX90A.flat
    },
    buffer: BufferFields { operands: Operands { coherent: &[14, 15], ..GFX90A_BUFFER }, ..GFX90A.buffer },
    ..GFX90A
};

pub const GFX11: Encoding = Encoding {
    formats: &[
        prefix(Smem, 6, 0x3d, (18, 8), 2),
        prefix(Vopd, 6, 0x32, (17, 5), 2),
        prefix(Vop3p, 9, 0x198, (16, 7), 2),
        prefix(Vop3, 6, 0x35, (16, 10), 2),
        prefix(Ds, 6, 0x36, (18, 8), 2),
        segment(Flat, 16, 0),
        segment(Scratch, 16, 1),
        segment(Global, 16, 2),
        prefix(Mubuf, 6, 0x38, (18, 8), 2),
        prefix(Mtbuf, 6, 0x3a, (15, 4), 2),
        prefix(Mimg, 6, 0x3c, (18, 8), 2),
    ],
    scalar_memory: ScalarMemory { offset: (32, 21), has_offset_switches: false, coherent: &[14] },
    flat: FlatFields {
        operands: Operands { returns: 14, coherent: &[13, 14], to_lds: None, ..GFX90A_FLAT },
        no_base: 124,
        scratch_has_vector: Some(55),
        ..GFX90A.flat
    },
    buffer: BufferFields {
        operands: Operands { coherent: &[13, 14], to_lds: None, ..GFX90A_BUFFER },
        has_offset: 54,
        has_index: 55,
        wants_status: Some(53),
        ..GFX90A.buffer
    },
    gds: 17,
    has_accumulators: false,
    has_sdwa: false,
    has_long_operands: true,
    has_half_registers: true,
    cmpx_writes_only_exec: true,
    m0: 125,
    null: 124,
};

const GFX12_FLAT: Operands =
    Operands { vector: 64, data: 55, result: 32, offset: (72, 24), returns: 52, coherent: &[50, 51], to_lds: None };

pub const GFX12: Encoding = Encoding {
    formats: &[
        prefix(Smem, 6, 0x3d, (13, 6), 2),
        prefix(Vopd, 6, 0x32, (17, 5), 2),
        prefix(Vop3p, 9, 0x198, (16, 7), 2),
        prefix(Vop3, 6, 0x35, (16, 10), 2),
        prefix(Ds, 6, 0x36, (18, 8), 2),
        prefix(Flat, 8, 0xec, (14, 8), 3),
        prefix(Scratch, 8, 0xed, (14, 8), 3),
        prefix(Global, 8, 0xee, (14, 8), 3),
        prefix(Mubuf, 6, 0x31, (14, 8), 3),
        prefix(Mimg, 6, 0x34, (14, 8), 3),
        prefix(Mimg, 6, 0x39, (14, 8), 3),
    ],
    scalar_memory: ScalarMemory { offset: (32, 24), has_offset_switches: false, coherent: &[21, 22] },
    flat: FlatFields {
        operands: GFX12_FLAT,
        base: 0,
        no_base: 124,
        is_offset_unsigned: false,
        scratch_has_vector: Some(49),
    },
    buffer: BufferFields {
        operands: Operands { data: 32, ..GFX12_FLAT },
        resource: (41, 7),
        resource_step: 1,
        base: (0, 7),
        has_offset: 62,
        has_index: 63,
        wants_status: Some(22),
    },
    ..GFX11
};
