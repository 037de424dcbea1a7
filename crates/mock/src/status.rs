//! `hsa_status_t`.

use std::ffi::CStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub u32);

pub type Result<T = ()> = std::result::Result<T, Status>;

macro_rules! statuses {
    ($($constant:ident = $code:literal, $name:literal, $meaning:literal;)*) => {
        impl Status {
            $(pub const $constant: Self = Self($code);)*

            /// The name, a colon and the meaning, as `hsa_status_string` gives them.
            pub fn text(self) -> Option<&'static CStr> {
                let text = match self {
                    $(Self::$constant => concat!("HSA_STATUS_", $name, stringify!($constant), ": ", $meaning, "\0"),)*
                    _ => return None,
                };
                CStr::from_bytes_with_nul(text.as_bytes()).ok()
            }
        }
    };
}

statuses! {
    SUCCESS = 0, "", "The call succeeded.";
    INFO_BREAK = 1, "", "The callback ended the traversal.";
    INVALID_MEMORY_POOL = 40, "ERROR_", "There is no such memory pool.";
    MEMORY_APERTURE_VIOLATION = 41, "ERROR_", "A kernel used an address beyond the legal ones.";
    ILLEGAL_INSTRUCTION = 42, "ERROR_", "A kernel ran an illegal instruction.";
    MEMORY_FAULT = 43, "ERROR_", "A kernel used memory that it has no access to.";
    ERROR = 0x1000, "", "The call failed.";
    INVALID_ARGUMENT = 0x1001, "ERROR_", "An argument is not valid.";
    INVALID_QUEUE_CREATION = 0x1002, "ERROR_", "This agent cannot have such a queue.";
    INVALID_ALLOCATION = 0x1003, "ERROR_", "The allocation is not valid.";
    INVALID_AGENT = 0x1004, "ERROR_", "There is no such agent.";
    INVALID_REGION = 0x1005, "ERROR_", "There is no such memory region.";
    INVALID_SIGNAL = 0x1006, "ERROR_", "There is no such signal.";
    INVALID_QUEUE = 0x1007, "ERROR_", "There is no such queue.";
    OUT_OF_RESOURCES = 0x1008, "ERROR_", "The runtime could not get the resources that it needs.";
    INVALID_PACKET_FORMAT = 0x1009, "ERROR_", "A packet is malformed.";
    RESOURCE_FREE = 0x100A, "ERROR_", "A resource could not be released.";
    NOT_INITIALIZED = 0x100B, "ERROR_", "The runtime has not been started with hsa_init.";
    REFCOUNT_OVERFLOW = 0x100C, "ERROR_", "An object has too many references.";
    INCOMPATIBLE_ARGUMENTS = 0x100D, "ERROR_", "The arguments do not go together.";
    INVALID_INDEX = 0x100E, "ERROR_", "The index is out of range.";
    INVALID_ISA = 0x100F, "ERROR_", "There is no such instruction set.";
    INVALID_CODE_OBJECT = 0x1010, "ERROR_", "The code object is not valid.";
    INVALID_EXECUTABLE = 0x1011, "ERROR_", "There is no such executable.";
    FROZEN_EXECUTABLE = 0x1012, "ERROR_", "The executable is frozen.";
    INVALID_SYMBOL_NAME = 0x1013, "ERROR_", "No symbol has that name.";
    VARIABLE_ALREADY_DEFINED = 0x1014, "ERROR_", "The variable is defined already.";
    VARIABLE_UNDEFINED = 0x1015, "ERROR_", "A variable is not defined.";
    EXCEPTION = 0x1016, "ERROR_", "A kernel raised a hardware exception.";
    INVALID_ISA_NAME = 0x1017, "ERROR_", "No instruction set has that name.";
    INVALID_EXECUTABLE_SYMBOL = 0x1019, "ERROR_", "There is no such symbol.";
    INVALID_FILE = 0x1020, "ERROR_", "The file cannot be read.";
    INVALID_CODE_OBJECT_READER = 0x1021, "ERROR_", "There is no such code object reader.";
}

impl Status {
    pub fn name(self) -> String {
        let name = self.text().and_then(|text| text.to_str().ok()?.split(':').next());
        name.map_or_else(|| format!("{:#x}", self.0), str::to_owned)
    }

    /// For what a client's callback returned.
    pub fn result(self) -> Result {
        if self == Self::SUCCESS { Ok(()) } else { Err(self) }
    }

    /// Fails with this status unless `holds`.
    pub fn unless(self, holds: bool) -> Result {
        if holds { Ok(()) } else { Err(self) }
    }
}
