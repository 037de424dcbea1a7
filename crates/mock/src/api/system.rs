//! Starting and stopping, and what is known about the whole system.

use super::attributes::{flag, u16s, u32s, u64s, unknown};
use super::{Handle, executables};
use crate::agent::Agent;
use crate::boundary::{Answer, In, Out, export, process};
use crate::handlers::{self, EventCallback};
use crate::runtime::Runtime;
use crate::status::{Result, Status};

pub const TICKS_A_SECOND: u64 = 1_000_000_000;
const IMAGE_EXTENSION: u16 = 1;
const LOADER_EXTENSION: u16 = 0x201;

/// A bit for each extension. Agents have the one for images with every limit at zero: HIP then
/// refuses textures, and without it `hipMallocPitch` too.
pub fn extension_mask() -> Vec<u8> {
    let mut mask = vec![0; 128];
    for extension in [IMAGE_EXTENSION, LOADER_EXTENSION] {
        mask[usize::from(extension / 8)] |= 1 << (extension % 8);
    }
    mask
}

fn is_supported(extension: u16, major: u16) -> bool {
    [IMAGE_EXTENSION, LOADER_EXTENSION].contains(&extension) && major == 1
}

fn extension_table(extension: u16, room: u64, table: Answer) -> Result {
    Status::ERROR.unless(extension == LOADER_EXTENSION)?;
    let functions = u64s(&executables::loader_extension());
    table.set(&functions[..functions.len().min(room as usize)])
}

export!(
    fn hsa_init(runtime: &Runtime) -> Result {
        runtime.start()
    }

    fn hsa_shut_down(runtime: &Runtime) -> Result {
        runtime.shut_down()
    }

    fn hsa_status_string(_: &Runtime, code: Status, _text: Out<Handle>) -> Result {
        _text.set(Handle(code.text().ok_or(Status::INVALID_ARGUMENT)?.as_ptr() as u64))
    }

    fn hsa_system_get_info(_: &Runtime, attribute: u32, value: Answer) -> Result {
        value.set(&match attribute {
            0 | 1 => u16s(&[1]),                                // VERSION_MAJOR, VERSION_MINOR
            2 => u64s(&[process::nanoseconds()]),               // TIMESTAMP
            3 => u64s(&[TICKS_A_SECOND]),                       // TIMESTAMP_FREQUENCY
            4 => u64s(&[u64::MAX]),                             // SIGNAL_MAX_WAIT
            5 => u32s(&[0]),                                    // ENDIANNESS: little
            6 => u32s(&[1]),                                    // MACHINE_MODEL: large
            7 => extension_mask(),                              // EXTENSIONS
            0x200 => u64s(&[c"rocready mock".as_ptr() as u64]), // BUILD_VERSION
            0x201 | 0x205 => flag(true),                        // SVM_SUPPORTED, VIRTUAL_MEM_API_SUPPORTED
            0x202..=0x204 | 0x206 => flag(false),               // SVM_ACCESSIBLE_BY_DEFAULT, MWAITX, DMABUF, XNACK
            0x207 => u16s(&[1]),                                // EXT_VERSION_MAJOR
            0x208 => u16s(&[6]),                                // EXT_VERSION_MINOR
            _ => return Err(unknown("the system", attribute)),
        })
    }

    fn hsa_system_extension_supported(
        _: &Runtime,
        extension: u16,
        major: u16,
        _minor: u16,
        result: Out<bool>,
    ) -> Result {
        result.set(is_supported(extension, major))
    }

    fn hsa_system_major_extension_supported(
        _: &Runtime,
        extension: u16,
        major: u16,
        minor: Out<u16>,
        result: Out<bool>,
    ) -> Result {
        minor.set(0)?;
        result.set(is_supported(extension, major))
    }

    fn hsa_agent_extension_supported(
        runtime: &Runtime,
        extension: u16,
        agent: Agent,
        major: u16,
        _minor: u16,
        result: Out<bool>,
    ) -> Result {
        runtime.agent(agent)?;
        result.set(is_supported(extension, major))
    }

    fn hsa_agent_major_extension_supported(
        runtime: &Runtime,
        extension: u16,
        agent: Agent,
        major: u16,
        minor: Out<u16>,
        result: Out<bool>,
    ) -> Result {
        runtime.agent(agent)?;
        minor.set(0)?;
        result.set(is_supported(extension, major))
    }

    fn hsa_system_get_major_extension_table(
        _: &Runtime,
        extension: u16,
        _major: u16,
        size: u64,
        table: Answer,
    ) -> Result {
        extension_table(extension, size, table)
    }

    fn hsa_system_get_extension_table(_: &Runtime, extension: u16, _major: u16, minor: u16, table: Answer) -> Result {
        let functions = [3, 5, 6, 7].get(usize::from(minor)).ok_or(Status::ERROR)?;
        extension_table(extension, functions * 8, table)
    }

    fn hsa_amd_register_system_event_handler(_: &Runtime, callback: Option<EventCallback>, _data: u64) -> Result {
        handlers::listen_for_events(callback.ok_or(Status::INVALID_ARGUMENT)?, _data);
        Ok(())
    }

    // The trace is the mock's log.
    fn hsa_amd_enable_logging(_: &Runtime, _flags: In<u8>, _file: Handle) -> Result {
        Ok(())
    }
);
