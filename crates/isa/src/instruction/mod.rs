//! A decoded instruction: the same for every target and encoding, and ready to run.

mod matrix;
mod memory;
mod plan;
mod vector;

pub use matrix::{Element, Factor, Family, Matrix, Scale};
pub use memory::{Action, Address, Memory, Onward};
pub use plan::{Change, Feed, Plan, Preparation};
pub use vector::{CrossLane, Destination, Dpp, Field, Pattern, Rest, Select, Source, Vector};

use crate::ops::ScalarOperation;

/// Scalar registers with a job of their own, numbered as on gfx9.
pub const VCC: u8 = 106;
pub const M0: u8 = 124;
pub const EXEC: u8 = 126;
/// Where writes to `null` go.
pub const SINK: u8 = 128;
/// Nothing writes it.
pub const ZERO: u8 = 200;
/// The accumulation registers follow the ordinary vector registers.
pub const FIRST_AGPR: u16 = 256;
/// Four registers that no code can name. They hold what a load brings on its way to LDS.
pub const STAGING: u16 = 512;
pub const FIRST_TRAP_SGPR: u8 = 108;

pub struct Instruction {
    pub name: &'static str,
    /// In bytes.
    pub size: u8,
    /// How many vector registers a wave must have to run it.
    pub vgprs: u16,
    pub kind: Kind,
}

// A tag of its own is quicker to branch on.
#[repr(u8)]
pub enum Kind {
    Scalar(Scalar),
    Control(Control),
    ScalarLoad(ScalarLoad),
    Vector(Vector),
    /// Two operations that both read before either writes: dual issue, packed math and swaps.
    Pair(Box<[Vector; 2]>),
    /// A lane-wise operation that is done once, on scalar registers. A comparison sets SCC.
    Uniform {
        vector: Box<Vector>,
        destination: u8,
    },
    CrossLane(CrossLane),
    Matrix(Box<Matrix>),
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
    /// The bit of MODE that makes a conversion stop at the largest number.
    ClampsOverflow,
}

pub struct Scalar {
    pub operation: ScalarOperation,
    pub destination: u8,
    pub sources: [Operand; 2],
    /// `None` if a source is a condition code.
    pub feeds: Option<[Feed; 2]>,
}

impl Scalar {
    pub fn new(operation: ScalarOperation, destination: u8, sources: [Operand; 2]) -> Self {
        let [a, b] = [0, 1].map(|index| Feed::of(sources[index], operation.sources[index]));
        Self { operation, destination, sources, feeds: a.zip(b).map(Into::into) }
    }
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
    /// gfx12 arrives and waits in separate instructions.
    Barrier {
        arrives: bool,
        waits: bool,
    },
    /// The wave's earlier stores become visible to the whole GPU. Only the race detector cares.
    Release,
    /// The wave drops what it has cached of other blocks' writes, as a fence of the whole GPU ends by doing.
    Acquire,
    /// `s_setprio`, with which code schedules its waves by hand. Only the race detector cares.
    Priority,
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
    pub bytes: u8,
    /// Whether a value of less than a dword is extended with its sign.
    pub signed: bool,
    /// Holds an address, or a buffer resource.
    pub base: u8,
    pub is_buffer: bool,
    pub offset: i32,
    pub register_offset: Operand,
    pub polls: bool,
}

impl ScalarLoad {
    pub fn dwords(&self) -> u8 {
        self.bytes.div_ceil(4)
    }
}
