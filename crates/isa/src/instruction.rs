//! A decoded instruction: the same for every target and encoding, and ready to run.

use crate::ops::{Atomic, Operation, ScalarOperation, Type};

/// Scalar registers with a job of their own, numbered as on gfx9.
pub const VCC: u8 = 106;
pub const M0: u8 = 124;
pub const EXEC: u8 = 126;
/// Where writes to `null` go.
pub const SINK: u8 = 128;
/// The accumulation registers follow the ordinary vector registers.
pub const FIRST_AGPR: u16 = 256;

pub struct Instruction {
    pub name: &'static str,
    /// In bytes.
    pub size: u8,
    /// How many vector registers a wave must have to run it.
    pub vgprs: u16,
    pub kind: Kind,
}

pub enum Kind {
    Scalar(Scalar),
    Control(Control),
    ScalarLoad(ScalarLoad),
    Vector(Vector),
    /// Two operations that both read before either writes: dual issue, packed math and swaps.
    Pair(Box<[Vector; 2]>),
    CrossLane(CrossLane),
    Memory(Memory),
    /// It faults when a wave reaches it, and not before.
    Unknown {
        name: String,
        encoding: Vec<u32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Sgpr(u8),
    Vgpr(u16),
    Constant(u64),
    Scc,
    Vccz,
    Execz,
    LaneId,
}

pub struct Scalar {
    pub operation: ScalarOperation,
    pub destination: u8,
    pub sources: [Operand; 2],
}

#[derive(Clone, Copy)]
pub enum Control {
    /// Waits, hints and cache maintenance: every instruction here is complete before the next begins.
    Nop,
    End,
    /// The offset counts bytes from the next instruction.
    Branch {
        condition: Condition,
        offset: i32,
    },
    Call {
        link: u8,
        offset: i32,
    },
    /// Saves the next instruction's address in `link`, and goes to the address in `target`.
    Jump {
        link: Option<u8>,
        target: Option<Operand>,
    },
    Barrier,
    /// gfx90a's barrier for a whole grid. The register holds the number of waves to wait for, less one.
    GridBarrier {
        count: u16,
    },
    Sleep(u16),
    Trap(u16),
    Interrupt,
    Clock {
        destination: u8,
        dwords: u8,
    },
    GetRegister {
        destination: u8,
        field: HardwareField,
    },
    SetMode {
        source: Operand,
        field: HardwareField,
    },
    /// gfx9 adds an index to the vector registers of later instructions, for the operands in `operands`.
    Indexing {
        index: Option<Operand>,
        operands: Option<u8>,
    },
    /// A scalar move with M0 added to the number of its source, or else of its destination.
    MoveRelative {
        destination: u8,
        source: Operand,
        dwords: u8,
        indexes_source: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Condition {
    Always,
    Never,
    Scc(bool),
    VccZero(bool),
    ExecZero(bool),
}

/// Some bits of a hardware register.
#[derive(Clone, Copy)]
pub struct HardwareField {
    pub register: u8,
    pub shift: u8,
    pub bits: u8,
}

pub struct ScalarLoad {
    pub destination: u8,
    pub dwords: u8,
    /// Holds an address, or a buffer resource.
    pub base: u8,
    pub is_buffer: bool,
    pub offset: i32,
    pub register_offset: Operand,
    pub polls: bool,
}

/// An operation that each lane does for itself.
#[derive(Clone)]
pub struct Vector {
    pub operation: Operation,
    pub sources: Vec<Source>,
    pub destination: Option<Destination>,
    /// The scalar register that gets each lane's comparison or carry.
    pub flags: Option<u8>,
    pub writes_exec: bool,
    /// Limits a float result to between 0 and 1.
    pub clamp: bool,
    /// Multiplies a float result.
    pub scale: f32,
    pub dpp: Option<Box<Dpp>>,
    /// The operands whose register number has M0 added: bits 0 to 2 for sources, 3 for the destination.
    pub indexed: u8,
}

#[derive(Clone, Copy)]
pub struct Source {
    pub operand: Operand,
    pub ty: Type,
    pub select: Select,
    pub abs: bool,
    pub neg: bool,
}

/// The part of a register that a source reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Select {
    Whole,
    Field {
        shift: u8,
        bits: u8,
        signed: bool,
    },
    /// One dword of a register pair.
    Dword {
        high: bool,
    },
    /// An f16, widened to f32.
    Widened {
        high: bool,
    },
    /// Two 16-bit values, each from either half and perhaps negated.
    Halves {
        high: [bool; 2],
        neg: [bool; 2],
    },
}

impl Select {
    pub fn half(high: bool) -> Self {
        if high { Self::Field { shift: 16, bits: 16, signed: false } } else { Self::Whole }
    }
}

#[derive(Clone, Copy)]
pub struct Destination {
    pub register: u16,
    /// The part of the register that is written, if not all of it.
    pub field: Option<Field>,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub shift: u8,
    pub bits: u8,
    pub rest: Rest,
}

impl Field {
    pub fn half(high: bool) -> Self {
        Self { shift: if high { 16 } else { 0 }, bits: 16, rest: Rest::Keep }
    }
}

/// What becomes of a register's other bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Zero,
    SignExtend,
    Keep,
}

/// Data-parallel primitives: each lane reads its first source from another lane.
#[derive(Clone)]
pub struct Dpp {
    pub from: [Option<u8>; 64],
    /// The lanes that the row and bank masks let write.
    pub enabled: u64,
    /// A lane with nothing to read gets zero, rather than being switched off.
    pub zero_fills: bool,
    pub reads_inactive: bool,
}

#[derive(Clone, Copy)]
pub enum CrossLane {
    /// With no lane given, the first active one.
    Read {
        destination: u8,
        source: u16,
        lane: Option<Operand>,
    },
    Write {
        destination: u16,
        source: Operand,
        lane: Operand,
    },
    Shuffle {
        destination: u16,
        source: u16,
        pattern: Pattern,
    },
    /// `ds_append` and `ds_consume`: adds the number of active lanes, times `step`, to a counter in LDS.
    Count {
        destination: u16,
        offset: u16,
        step: i32,
    },
}

#[derive(Clone, Copy)]
pub enum Pattern {
    /// Each lane names the lane that it reads.
    Gather {
        address: u16,
        offset: u16,
    },
    /// Each lane names the lane that it writes.
    Scatter {
        address: u16,
        offset: u16,
    },
    Swizzle(u16),
    /// `v_permlane16`, or with `crossed`, `v_permlanex16`.
    Rows {
        selects: [Operand; 2],
        crossed: bool,
        reads_inactive: bool,
        zero_fills: bool,
    },
    SwapHalves,
}

pub struct Memory {
    pub address: Address,
    pub action: Action,
    /// Bytes for each lane, at each offset.
    pub size: u8,
    pub offset: i32,
    /// LDS instructions may work on two places at once.
    pub second_offset: Option<i32>,
    /// What is stored at each offset, or an atomic's two operands.
    pub data: [u16; 2],
    pub result: Option<u16>,
    /// It bypasses the caches, as a loop that waits for another wave must.
    pub polls: bool,
}

#[derive(Clone, Copy)]
pub enum Address {
    Lds(u16),
    Flat(u16),
    /// With a scalar base, the vector register holds a 32-bit offset.
    Global {
        vector: u16,
        base: Option<u8>,
    },
    Scratch {
        vector: Option<u16>,
        base: Option<u8>,
    },
    Buffer {
        resource: u8,
        index: Option<u16>,
        offset: Option<u16>,
        base: Operand,
    },
}

#[derive(Clone, Copy)]
pub enum Action {
    /// With `half`, only that half of the register changes.
    Load {
        signed: bool,
        half: Option<Field>,
    },
    Store {
        high: bool,
    },
    Atomic(Atomic),
}

impl Memory {
    pub fn dwords(&self) -> u16 {
        self.size.div_ceil(4).into()
    }
}
