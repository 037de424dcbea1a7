//! Why a dispatch stopped early.

use std::fmt;

/// What stopped a dispatch, and where. The runtime knows the kernel's name, its allocations and its source lines.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct Fault {
    pub kind: FaultKind,
    /// The address of the instruction, or 0 if no wave had started.
    pub pc: u64,
    pub block: [u32; 3],
    /// The wave's number within its block.
    pub wave: u32,
    /// The lane within the wave, unless the instruction belongs to the whole wave.
    pub lane: Option<u32>,
    /// That lane's `threadIdx`.
    pub thread: Option<[u32; 3]>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FaultKind {
    /// Some of these bytes lie in no region, or a write went to a region that is not writable.
    #[error("{access} of {size} bytes at {address:#x}, which the GPU may not touch")]
    BadAddress { address: u64, size: u32, access: Access },
    #[error("{access} of {size} bytes at offset {offset} of shared memory (LDS), of which the block has {limit} bytes")]
    LdsOverrun { offset: u32, size: u32, access: Access, limit: u32 },
    #[error("{access} of {size} bytes at offset {offset} of the stack (scratch), of which a thread has {limit} bytes")]
    ScratchOverrun { offset: u32, size: u32, access: Access, limit: u32 },
    /// `name` is the mnemonic, or the format and opcode where even the name is unknown.
    #[error("the instruction {name} (encoded as {}) is not implemented", hex_words(.encoding))]
    UnknownInstruction { name: String, encoding: Vec<u32> },
    /// `s_trap`. Code 2 is `__builtin_trap`, `abort` or a failed `assert`.
    #[error("the kernel stopped itself with trap {code}")]
    Trap { code: u32 },
    #[error("every wave waits for memory that nothing changes")]
    Deadlock,
    #[error("the dispatch was cancelled")]
    Cancelled,
    /// No wave was started: the packet or the kernel descriptor asks for something impossible.
    #[error("{0}")]
    InvalidDispatch(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Atomic,
    /// Reading an instruction.
    Fetch,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Atomic => "atomic update",
            Self::Fetch => "instruction fetch",
        })
    }
}

fn hex_words(words: &[u32]) -> String {
    words.iter().map(|word| format!("{word:08X}")).collect::<Vec<_>>().join(" ")
}
