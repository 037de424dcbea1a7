//! Code objects, executables and their symbols.

use std::os::unix::fs::FileExt;

use super::attributes::{Bytes, flag, u32s, u64s, unknown};
use super::{Handle, Visitor, unimplemented, visit};
use crate::agent::Agent;
use crate::boundary::{Answer, In, Out, Pointer, Text, export, process};
use crate::loader::Symbol;
use crate::runtime::Runtime;
use crate::status::{Result, Status};

type SymbolVisitor = Option<extern "C" fn(executable: Handle, symbol: u64, data: u64) -> Status>;
type AgentSymbolVisitor = Option<extern "C" fn(executable: Handle, agent: Agent, symbol: u64, data: u64) -> Status>;

const FROZEN: u32 = 1;

/// `hsa_ven_amd_loader_1_03_pfn_t`.
pub fn loader_extension() -> [u64; 7] {
    [
        hsa_ven_amd_loader_query_host_address as *const (),
        unimplemented::hsa_ven_amd_loader_query_segment_descriptors as *const (),
        hsa_ven_amd_loader_query_executable as *const (),
        unimplemented::hsa_ven_amd_loader_executable_iterate_loaded_code_objects as *const (),
        unimplemented::hsa_ven_amd_loader_loaded_code_object_get_info as *const (),
        hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size as *const (),
        hsa_ven_amd_loader_iterate_executables as *const (),
    ]
    .map(|function| function as u64)
}

export!(
    fn hsa_code_object_reader_create_from_memory(
        runtime: &Runtime,
        _start: Pointer,
        bytes: u64,
        reader: Out<Handle>,
    ) -> Result {
        add_file(runtime, _start.span(bytes)?.to_vec(), reader)
    }

    fn hsa_code_object_reader_create_from_file(runtime: &Runtime, file: i32, reader: Out<Handle>) -> Result {
        add_file(runtime, read(file, 0, None)?, reader)
    }

    fn hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(
        runtime: &Runtime,
        file: i32,
        offset: u64,
        bytes: u64,
        reader: Out<Handle>,
    ) -> Result {
        add_file(runtime, read(file, offset, Some(bytes))?, reader)
    }

    fn hsa_code_object_reader_destroy(runtime: &Runtime, reader: Handle) -> Result {
        runtime.loader.remove_file(reader.0).ok_or(Status::INVALID_CODE_OBJECT_READER)
    }

    fn hsa_code_object_deserialize(
        runtime: &Runtime,
        _start: Pointer,
        bytes: u64,
        _options: Text,
        code: Out<Handle>,
    ) -> Result {
        add_file(runtime, _start.span(bytes)?.to_vec(), code)
    }

    fn hsa_code_object_destroy(runtime: &Runtime, code: Handle) -> Result {
        runtime.loader.remove_file(code.0).ok_or(Status::INVALID_CODE_OBJECT)
    }

    fn hsa_executable_create(
        runtime: &Runtime,
        profile: u32,
        state: u32,
        _options: Text,
        executable: Out<Handle>,
    ) -> Result {
        executable.required()?.set(Handle(runtime.loader.create(profile, state == FROZEN)))
    }

    fn hsa_executable_create_alt(
        runtime: &Runtime,
        profile: u32,
        _rounding: u32,
        _options: Text,
        executable: Out<Handle>,
    ) -> Result {
        executable.required()?.set(Handle(runtime.loader.create(profile, false)))
    }

    fn hsa_executable_destroy(runtime: &Runtime, executable: Handle) -> Result {
        runtime.loader.destroy(executable.0, &runtime.memory)
    }

    fn hsa_executable_load_agent_code_object(
        runtime: &Runtime,
        executable: Handle,
        agent: Agent,
        reader: Handle,
        _options: Text,
        _loaded: Out<Handle>,
    ) -> Result {
        let file = runtime.loader.file(reader.0).ok_or(Status::INVALID_CODE_OBJECT_READER)?;
        let loaded = runtime.loader.load(runtime, executable.0, gpu(runtime, agent)?, file)?;
        if _loaded.is_null() { Ok(()) } else { _loaded.set(Handle(loaded)) }
    }

    fn hsa_executable_load_code_object(
        runtime: &Runtime,
        executable: Handle,
        agent: Agent,
        code: Handle,
        _options: Text,
    ) -> Result {
        let file = runtime.loader.file(code.0).ok_or(Status::INVALID_CODE_OBJECT)?;
        runtime.loader.load(runtime, executable.0, gpu(runtime, agent)?, file).map(drop)
    }

    fn hsa_executable_freeze(runtime: &Runtime, executable: Handle, _options: Text) -> Result {
        runtime.loader.freeze(executable.0)
    }

    // All that can be wrong was refused when it was loaded.
    fn hsa_executable_validate(runtime: &Runtime, executable: Handle, result: Out<u32>) -> Result {
        runtime.loader.executable(executable.0).and_then(|_| result.set(0))
    }

    fn hsa_executable_validate_alt(runtime: &Runtime, executable: Handle, _options: Text, result: Out<u32>) -> Result {
        runtime.loader.executable(executable.0).and_then(|_| result.set(0))
    }

    fn hsa_executable_get_info(runtime: &Runtime, executable: Handle, attribute: u32, value: Out<u32>) -> Result {
        let executable = runtime.loader.executable(executable.0)?;
        value.set(match attribute {
            1 => executable.profile,          // PROFILE
            2 => executable.is_frozen.into(), // STATE
            3 => 0,                           // DEFAULT_FLOAT_ROUNDING_MODE
            _ => return Err(unknown("an executable", attribute)),
        })
    }

    fn hsa_executable_global_variable_define(
        runtime: &Runtime,
        executable: Handle,
        name: Text,
        address: Handle,
    ) -> Result {
        runtime.loader.define(executable.0, name.get()?, address.0)
    }

    fn hsa_executable_agent_global_variable_define(
        runtime: &Runtime,
        executable: Handle,
        agent: Agent,
        name: Text,
        address: Handle,
    ) -> Result {
        runtime.agent(agent)?;
        runtime.loader.define(executable.0, name.get()?, address.0)
    }

    fn hsa_executable_readonly_variable_define(
        runtime: &Runtime,
        executable: Handle,
        agent: Agent,
        name: Text,
        address: Handle,
    ) -> Result {
        runtime.agent(agent)?;
        runtime.loader.define(executable.0, name.get()?, address.0)
    }

    fn hsa_executable_get_symbol_by_name(
        runtime: &Runtime,
        executable: Handle,
        name: Text,
        agent: In<Agent>,
        symbol: Out<Handle>,
    ) -> Result {
        symbol.set(Handle(runtime.loader.find_symbol(executable.0, agent.get().ok(), &name.get()?)?))
    }

    fn hsa_executable_get_symbol(
        runtime: &Runtime,
        executable: Handle,
        _module: Text,
        name: Text,
        agent: Agent,
        _convention: i32,
        symbol: Out<Handle>,
    ) -> Result {
        symbol.set(Handle(runtime.loader.find_symbol(executable.0, runtime.agent(agent).ok(), &name.get()?)?))
    }

    fn hsa_executable_iterate_symbols(
        runtime: &Runtime,
        executable: Handle,
        visitor: SymbolVisitor,
        _data: u64,
    ) -> Result {
        let (visitor, symbols) =
            (visitor.ok_or(Status::INVALID_ARGUMENT)?, runtime.loader.symbols(executable.0, None)?);
        symbols.into_iter().try_for_each(|symbol| visitor(executable, symbol, _data).result())
    }

    fn hsa_executable_iterate_agent_symbols(
        runtime: &Runtime,
        executable: Handle,
        agent: Agent,
        visitor: AgentSymbolVisitor,
        _data: u64,
    ) -> Result {
        let visitor = visitor.ok_or(Status::INVALID_ARGUMENT)?;
        let symbols = runtime.loader.symbols(executable.0, Some(runtime.agent(agent)?))?;
        symbols.into_iter().try_for_each(|symbol| visitor(executable, agent, symbol, _data).result())
    }

    fn hsa_executable_symbol_get_info(runtime: &Runtime, symbol: Handle, attribute: u32, value: Answer) -> Result {
        let (gpu, symbol) = runtime.loader.symbol(symbol.0)?;
        value.set(&of_symbol(gpu, &symbol, attribute)?)
    }

    fn hsa_ven_amd_loader_query_host_address(runtime: &Runtime, address: Handle, for_host: Out<Handle>) -> Result {
        runtime.loader.image_at(address.0).ok_or(Status::INVALID_ARGUMENT)?;
        for_host.set(address)
    }

    fn hsa_ven_amd_loader_query_executable(runtime: &Runtime, address: Handle, executable: Out<Handle>) -> Result {
        executable.set(Handle(runtime.loader.executable_at(address.0).ok_or(Status::INVALID_ARGUMENT)?))
    }

    fn hsa_ven_amd_loader_iterate_executables(runtime: &Runtime, visitor: Visitor<u64>, _data: u64) -> Result {
        visit(visitor, _data, runtime.loader.executable_handles())
    }
);

fn gpu(runtime: &Runtime, agent: Agent) -> Result<Agent> {
    Status::INCOMPATIBLE_ARGUMENTS.unless(runtime.agent(agent)? != Agent::HOST).map(|()| agent)
}

fn add_file(runtime: &Runtime, bytes: Bytes, handle: Out<Handle>) -> Result {
    Status::INVALID_ARGUMENT.unless(!bytes.is_empty())?;
    handle.required()?.set(Handle(runtime.loader.add_file(bytes)))
}

fn read(descriptor: i32, offset: u64, size: Option<u64>) -> Result<Bytes> {
    let read = || {
        let file = process::duplicate(descriptor).ok()?;
        let rest = file.metadata().ok()?.len().checked_sub(offset)?;
        let mut bytes = vec![0; Some(size.unwrap_or(rest)).filter(|&size| size <= rest)? as usize];
        file.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
    };
    read().ok_or(Status::INVALID_FILE)
}

fn of_symbol(gpu: Agent, symbol: &Symbol, attribute: u32) -> Result<Bytes> {
    Ok(match (attribute, symbol.kernel) {
        (0, kernel) => u32s(&[kernel.is_some().into()]),                // TYPE
        (1, _) => u32s(&[symbol.name.len() as u32]),                    // NAME_LENGTH
        (2, _) => symbol.name.clone().into_bytes(),                     // NAME, with no NUL
        (3 | 6 | 7 | 18, _) => u32s(&[0]), // MODULE_NAME_LENGTH, _ALLOCATION, _SEGMENT, CALL_CONVENTION
        (4, _) => Bytes::new(),            // MODULE_NAME
        (5, _) => u32s(&[1]),              // LINKAGE: program
        (8, _) => u32s(&[1 << symbol.address.trailing_zeros().min(8)]), // VARIABLE_ALIGNMENT
        (9, _) => u32s(&[symbol.size as u32]), // VARIABLE_SIZE
        (10, _) => flag(false),            // VARIABLE_IS_CONST
        (11, Some(kernel)) => u32s(&[kernel.kernarg_size]), // KERNARG_SEGMENT_SIZE
        (12, Some(_)) => u32s(&[16]),      // KERNARG_SEGMENT_ALIGNMENT
        (13, Some(kernel)) => u32s(&[kernel.lds_size]), // GROUP_SEGMENT_SIZE
        (14, Some(kernel)) => u32s(&[kernel.scratch_size]), // PRIVATE_SEGMENT_SIZE
        (15, Some(kernel)) => flag(kernel.uses_dynamic_stack()), // DYNAMIC_CALLSTACK
        (11..=15, None) => return Err(Status::INVALID_ARGUMENT),
        (17, _) => flag(true),                   // IS_DEFINITION
        (20, _) => u64s(&[gpu.0]),               // AGENT
        (21 | 22, _) => u64s(&[symbol.address]), // VARIABLE_ADDRESS, KERNEL_OBJECT
        _ => return Err(unknown("a symbol", attribute)),
    })
}
