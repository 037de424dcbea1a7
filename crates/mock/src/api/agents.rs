//! Agents and their instruction sets.

use rocready_machine::{driver_id, pci_location, topology};

use super::attributes::{Bytes, flag, text, u16s, u32s, u64s, unknown};
use super::system::{TICKS_A_SECOND, extension_mask};
use super::{Handle, Visitor, visit};
use crate::agent::Agent;
use crate::boundary::{Answer, Out, Text, export, process};
use crate::engine::{MAX_PACKETS, MIN_PACKETS};
use crate::runtime::{Runtime, uuid};
use crate::status::{Result, Status};

/// All GPUs of a machine have the same instruction set, and it has one wave size.
const ISA: Handle = Handle(0x15A);
const WAVEFRONT: Handle = Handle(0x15B);
const MAX_BLOCK: u16 = 1024;
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
const ROUND_TO_NEAREST: u32 = 2;
const MAX_SCRATCH: u64 = 1 << 32;

export!(
    fn hsa_iterate_agents(runtime: &Runtime, visitor: Visitor<Agent>, _data: u64) -> Result {
        visit(visitor, _data, runtime.agents.iter().copied())
    }

    fn hsa_agent_get_info(runtime: &Runtime, agent: Agent, attribute: u32, value: Answer) -> Result {
        let own = match runtime.agent(agent)?.gpu() {
            Some(gpu) => of_any_agent(agent, attribute).or_else(|| of_gpu(runtime, gpu, attribute)),
            None => of_any_agent(agent, attribute).or_else(|| of_host(runtime, attribute)),
        };
        value.set(&own.ok_or_else(|| unknown("an agent", attribute))?)
    }

    fn hsa_agent_iterate_isas(runtime: &Runtime, agent: Agent, visitor: Visitor<Handle>, _data: u64) -> Result {
        visit(visitor, _data, runtime.agent(agent)?.gpu().map(|_| ISA))
    }

    // The mock has no caches.
    fn hsa_agent_iterate_caches(runtime: &Runtime, agent: Agent, visitor: Visitor<Handle>, _data: u64) -> Result {
        runtime.agent(agent)?;
        visit(visitor, _data, None)
    }

    fn hsa_isa_from_name(runtime: &Runtime, name: Text, isa: Out<Handle>) -> Result {
        let (name, own) = (name.get()?, isa_name(runtime));
        Status::INVALID_ISA_NAME.unless(name == own || own.split(':').next() == Some(&name))?;
        isa.set(ISA)
    }

    fn hsa_isa_compatible(_: &Runtime, of_code: Handle, of_agent: Handle, result: Out<bool>) -> Result {
        Status::INVALID_ISA.unless(of_code.0 == ISA.0 && of_agent.0 == ISA.0)?;
        result.set(true)
    }

    fn hsa_isa_get_info_alt(runtime: &Runtime, isa: Handle, attribute: u32, value: Answer) -> Result {
        value.set(&of_isa(runtime, isa, attribute)?)
    }

    fn hsa_isa_get_info(runtime: &Runtime, isa: Handle, attribute: u32, index: u32, value: Answer) -> Result {
        Status::INVALID_INDEX.unless(index == 0)?;
        value.set(&of_isa(runtime, isa, attribute)?)
    }

    fn hsa_isa_iterate_wavefronts(_: &Runtime, isa: Handle, visitor: Visitor<Handle>, _data: u64) -> Result {
        Status::INVALID_ISA.unless(isa.0 == ISA.0)?;
        visit(visitor, _data, [WAVEFRONT])
    }

    fn hsa_wavefront_get_info(runtime: &Runtime, wavefront: Handle, attribute: u32, size: Out<u32>) -> Result {
        Status::INVALID_ARGUMENT.unless(wavefront.0 == WAVEFRONT.0 && attribute == 0)?;
        size.set(runtime.facts().wave)
    }

    // All of the mock's memory is coherent, and its scratch memory is not pooled.
    fn hsa_amd_coherency_set_type(runtime: &Runtime, agent: Agent, kind: u32) -> Result {
        runtime.agent(agent)?;
        Status::INVALID_ARGUMENT.unless(kind <= 1)
    }

    fn hsa_amd_agent_set_async_scratch_limit(runtime: &Runtime, agent: Agent, bytes: u64) -> Result {
        runtime.agent(agent)?;
        Status::INVALID_ARGUMENT.unless(bytes <= MAX_SCRATCH)
    }
);

fn of_any_agent(agent: Agent, attribute: u32) -> Option<Bytes> {
    Some(match attribute {
        3 => u32s(&[1]),                                 // MACHINE_MODEL: large
        5 => u32s(&[ROUND_TO_NEAREST]),                  // DEFAULT_FLOAT_ROUNDING_MODE
        15 => u32s(&[0]),                                // QUEUE_TYPE: many producers
        16 | 0xA004 => u32s(&[agent.node()]),            // NODE, DRIVER_NODE_ID
        20 => extension_mask(),                          // EXTENSIONS
        21 | 22 => u16s(&[1]),                           // VERSION_MAJOR, VERSION_MINOR
        23 => u32s(&[1 << ROUND_TO_NEAREST]),            // BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES
        0x3000..=0x3002 | 0x3008..=0x300C => u32s(&[0]), // limits of images, which are 32 bits wide in practice
        0x3003..=0x3006 => u32s(&[0; 2]),                // limits of 2D images
        0x3007 => u32s(&[0; 3]),                         // IMAGE_3D_MAX_ELEMENTS
        0xA00E => u64s(&[0, 0]),                         // HDP_FLUSH
        0xA00F | 0xA012 => u32s(&[0]),                   // DOMAIN, ASIC_REVISION
        0xA013 => flag(false),                           // SVM_DIRECT_HOST_ACCESS
        0xA016 => u64s(&[TICKS_A_SECOND]),               // TIMESTAMP_FREQUENCY
        0xA107..=0xA109 => u32s(&[0]),                   // ASIC_FAMILY_ID, UCODE_VERSION, SDMA_UCODE_VERSION
        0xA10B | 0xA110 => u32s(&[0]),                   // NUM_SDMA_XGMI_ENG, IOMMU_SUPPORT
        0xA114 | 0xA115 => u64s(&[0]),                   // MEMORY_PROPERTIES, AQL_EXTENSIONS
        0xA119 | 0xA11B => flag(false),                  // PM4_EMULATION, HAS_EXPERT_SCHED_MODE
        0xA11A => u64s(&[0]),                            // LUID, which only Windows has
        0xA11C => u64s(&[agent.node().into(), 0]),       // CUID
        _ => return None,
    })
}

fn of_gpu(runtime: &Runtime, gpu: u32, attribute: u32) -> Option<Bytes> {
    let facts = runtime.facts();
    let free_memory = || runtime.machine.memory() - runtime.memory.used(Agent::of_gpu(gpu));
    let clocks = || [process::nanoseconds(); 3];
    Some(match attribute {
        0 => text(facts.gfx, 64),                                                 // NAME
        1 => text("AMD", 64),                                                     // VENDOR_NAME
        2 => u32s(&[1]),                                                          // FEATURE: kernel dispatch
        4 => u32s(&[0]),                                                          // PROFILE: base
        6 => u32s(&[facts.wave]),                                                 // WAVEFRONT_SIZE
        7 => u16s(&[MAX_BLOCK; 3]),                                               // WORKGROUP_MAX_DIM
        8 => u32s(&[MAX_BLOCK.into()]),                                           // WORKGROUP_MAX_SIZE
        9 => u32s(&MAX_GRID),                                                     // GRID_MAX_DIM
        10 => u32s(&[u32::MAX]),                                                  // GRID_MAX_SIZE
        11 => u32s(&[32]),                                                        // FBARRIER_MAX_SIZE
        12 => u32s(&[128]),                                                       // QUEUES_MAX
        13 => u32s(&[MIN_PACKETS]),                                               // QUEUE_MIN_SIZE
        14 => u32s(&[MAX_PACKETS]),                                               // QUEUE_MAX_SIZE
        17 => u32s(&[1]),                                                         // DEVICE: GPU
        18 => [u32s(&facts.cache_kib.map(|kib| kib << 10)), u32s(&[0])].concat(), // CACHE_SIZE
        19 => u64s(&[ISA.0]),                                                     // ISA
        24 | 0xA010 => flag(true),                                                // FAST_F16, COOPERATIVE_QUEUES
        0xA000 => u32s(&[facts.pci_device]),                                      // CHIP_ID
        0xA001 => u32s(&[facts.cache_line]),                                      // CACHELINE_SIZE
        0xA002 | 0xA014 => u32s(&[facts.compute_units]),                          // (COOPERATIVE_)COMPUTE_UNIT_COUNT
        0xA003 => u32s(&[facts.clock_mhz]),                                       // MAX_CLOCK_FREQUENCY
        0xA005 => u32s(&[4]),                                                     // MAX_ADDRESS_WATCH_POINTS
        0xA006 => u32s(&[pci_location(gpu)]),                                     // BDFID
        0xA007 => u32s(&[facts.memory_bus_bits]),                                 // MEMORY_WIDTH
        0xA008 => u32s(&[facts.memory_mhz]),                                      // MEMORY_MAX_FREQUENCY
        0xA009 => text(facts.product, 64),                                        // PRODUCT_NAME
        0xA00A => u32s(&[facts.waves_per_simd * facts.simds_per_unit]),           // MAX_WAVES_PER_CU
        0xA00B => u32s(&[facts.simds_per_unit]),                                  // NUM_SIMDS_PER_CU
        0xA00C => u32s(&[facts.shader_engines]),                                  // NUM_SHADER_ENGINES
        0xA00D => u32s(&[facts.arrays_per_engine]),                               // NUM_SHADER_ARRAYS_PER_SE
        0xA011 => text(&uuid(gpu), 21),                                           // UUID
        0xA015 => u64s(&[free_memory()]),                                         // MEMORY_AVAIL
        0xA10A => u32s(&[2]),                                                     // NUM_SDMA_ENG
        0xA111 => u32s(&[facts.compute_dies]),                                    // NUM_XCC
        0xA112 => u32s(&[driver_id(gpu)]),                                        // DRIVER_UID
        0xA113 => u64s(&[Agent::HOST.0]),                                         // NEAREST_CPU
        0xA116 | 0xA117 => u64s(&[MAX_SCRATCH]),                                  // SCRATCH_LIMIT_MAX, _CURRENT
        0xA118 => [u64s(&clocks()), u64s(&[TICKS_A_SECOND])].concat(),            // CLOCK_COUNTERS
        _ => return None,
    })
}

fn of_host(runtime: &Runtime, attribute: u32) -> Option<Bytes> {
    Some(match attribute {
        0 | 0xA009 => text("Host CPU (mock)", 64), // NAME, PRODUCT_NAME
        1 => text("CPU", 64),                      // VENDOR_NAME
        4 => u32s(&[1]),                           // PROFILE: full
        0xA001 => u32s(&[64]),                     // CACHELINE_SIZE
        0xA002 => u32s(&[topology::HOST_CORES]),   // COMPUTE_UNIT_COUNT
        0xA011 => text("CPU-XX", 7),               // UUID
        // What only a GPU has is zero, at the same width. So is DEVICE, for a CPU.
        _ => vec![0; of_gpu(runtime, 0, attribute)?.len()],
    })
}

fn isa_name(runtime: &Runtime) -> String {
    format!("amdgcn-amd-amdhsa--{}{}", runtime.facts().gfx, runtime.facts().features)
}

fn of_isa(runtime: &Runtime, isa: Handle, attribute: u32) -> Result<Bytes> {
    Status::INVALID_ISA.unless(isa.0 == ISA.0)?;
    let (name, facts) = (isa_name(runtime), runtime.facts());
    Ok(match attribute {
        0 => u32s(&[name.len() as u32 + 1]), // NAME_LENGTH, with the NUL
        1 => text(&name, name.len() + 1),    // NAME
        2 => u32s(&[1]),                     // CALL_CONVENTION_COUNT
        3 => u32s(&[facts.wave]),            // WAVEFRONT_SIZE
        4 => u32s(&[facts.waves_per_simd * facts.simds_per_unit]), // WAVEFRONTS_PER_COMPUTE_UNIT
        5 => vec![0, 1],                     // MACHINE_MODELS: large
        6 => vec![1, 0],                     // PROFILES: base
        7 | 8 => vec![0, 0, 1],              // rounding modes: to nearest
        9 => flag(true),                     // FAST_F16_OPERATION
        12 => u16s(&[MAX_BLOCK; 3]),         // WORKGROUP_MAX_DIM
        13 => u32s(&[MAX_BLOCK.into()]),     // WORKGROUP_MAX_SIZE
        14 => u32s(&MAX_GRID),               // GRID_MAX_DIM
        16 => u64s(&[u64::MAX]),             // GRID_MAX_SIZE
        17 => u32s(&[32]),                   // FBARRIER_MAX_SIZE
        _ => return Err(unknown("an instruction set", attribute)),
    })
}
