//! Starts blocks, with the registers that LLVM's "User Guide for AMDGPU Backend" promises a kernel.

use crate::check::BlockShadow;
use crate::execute::{Global, SCRATCH_RESOURCE};
use crate::instruction::{EXEC, FIRST_TRAP_SGPR};
use crate::wave::{Wave, low_bits};
use crate::{Access, Descriptor, Dispatch, FaultKind, POISON};

const MOST_THREADS: u64 = 1024;
/// Hardware hands out scratch memory in steps at least this large.
const SCRATCH_STEP: u32 = 16;
const MOST_SCRATCH: u32 = 256 << 10;
/// A kernel with preloaded arguments begins with this much code for firmware that cannot preload.
const PRELOAD_HEADER: u64 = 256;

/// What all the blocks of a dispatch have in common.
pub struct Launch {
    dispatch: Dispatch,
    descriptor: Descriptor,
    entry: u64,
    user_sgprs: Vec<u32>,
    lds_size: u32,
    pub scratch_size: u32,
}

#[derive(Default)]
pub struct Block {
    pub id: [u32; 3],
    /// Smaller than the dispatch's at the grid's far edges.
    shape: [u32; 3],
    /// Each thread's index, packed as its first register holds it.
    thread_ids: Vec<u32>,
    pub lds: Vec<u8>,
    pub waves: Vec<Wave>,
    /// What the detectors know of it, while they are on.
    pub shadow: Option<Box<BlockShadow>>,
}

impl Block {
    pub fn thread(&self, index: u32) -> [u32; 3] {
        let [x, y, _] = self.shape;
        [index % x, index / x % y, index / x / y]
    }
}

impl Launch {
    pub fn new(dispatch: &Dispatch, memory: &mut Global) -> Result<Self, FaultKind> {
        let unreadable = |address, size| FaultKind::BadAddress { address, size, access: Access::Read };
        let mut words = [0; Descriptor::SIZE / 4];
        if !memory.read_padded(dispatch.descriptor, &mut words) {
            return Err(unreadable(dispatch.descriptor, Descriptor::SIZE as u32));
        }
        let descriptor = Descriptor::parse(&std::array::from_fn(|at| words[at / 4].to_le_bytes()[at % 4]));
        let lds_size = dispatch.lds_size.max(descriptor.lds_size);
        let scratch_size = dispatch.scratch_size.max(descriptor.scratch_size);
        check_sizes(dispatch, lds_size, scratch_size).map_err(FaultKind::InvalidDispatch)?;

        let halves = |value: u64| [value as u32, (value >> 32) as u32];
        let offered: [&[u32]; 7] = [
            &SCRATCH_RESOURCE,
            &halves(dispatch.packet),
            &halves(dispatch.queue),
            &halves(dispatch.kernarg),
            &halves(dispatch.id),
            &[0, 0], // The base of flat scratch: each wave has its own memory here.
            &[scratch_size],
        ];
        let wanted = offered.iter().enumerate().filter(|(bit, _)| descriptor.properties >> bit & 1 != 0);
        let mut user_sgprs: Vec<u32> = wanted.flat_map(|(_, words)| words.iter().copied()).collect();

        let mut entry = dispatch.descriptor.wrapping_add_signed(descriptor.entry_offset);
        let mut preloaded = vec![0; usize::from(descriptor.preload & 0x7f)];
        if !preloaded.is_empty() {
            let address = dispatch.kernarg.wrapping_add(4 * u64::from(descriptor.preload >> 7));
            if !memory.read_padded(address, &mut preloaded) {
                return Err(unreadable(address, 4 * preloaded.len() as u32));
            }
            user_sgprs.extend(preloaded);
            entry = entry.wrapping_add(PRELOAD_HEADER);
        }
        user_sgprs.resize((descriptor.rsrc2 >> 1 & 31) as usize, 0);
        let scratch_size = scratch_size.next_multiple_of(SCRATCH_STEP);
        Ok(Self { dispatch: *dispatch, descriptor, entry, user_sgprs, lds_size, scratch_size })
    }

    /// The id of the block with this number, if there is one. x counts fastest.
    pub fn block_id(&self, number: u64) -> Option<[u32; 3]> {
        let Dispatch { grid, block, .. } = self.dispatch;
        let [xs, ys, zs] = std::array::from_fn(|axis| u64::from(grid[axis].div_ceil(block[axis])));
        let row = number.checked_div(xs)?;
        let layer = row.checked_div(ys).filter(|&layer| layer < zs)?;
        Some([number % xs, row % ys, layer].map(|index| index as u32))
    }

    /// Makes `block`, which may have been used before, ready to run as block `id`.
    pub fn start(&self, id: [u32; 3], block: &mut Block) {
        let Dispatch { grid, block: full, .. } = self.dispatch;
        block.id = id;
        let earlier_shape = block.shape;
        block.shape = std::array::from_fn(|axis| full[axis].min(grid[axis] - id[axis] * full[axis]));
        block.lds.resize((self.lds_size as usize).next_multiple_of(4), 0);
        block.lds.as_chunks_mut().0.fill(POISON.to_le_bytes());
        block.lds.truncate(self.lds_size as usize);

        let (threads, wave_size) = (block.shape.iter().product::<u32>(), self.descriptor.wave_size());
        let count = threads.div_ceil(wave_size);
        block.waves.resize_with(count as usize, || Wave::new(wave_size as usize));
        if block.shape != earlier_shape {
            block.thread_ids = (0..threads).map(|at| block.thread(at)).map(|[x, y, z]| x | y << 10 | z << 20).collect();
        }
        for (index, wave) in (0..).zip(&mut block.waves) {
            let active = wave_size.min(threads - index * wave_size);
            wave.reset();
            wave.pc = self.entry;
            // Rounding and denormals, then the DX10 clamp and IEEE bits.
            let rsrc1 = self.descriptor.rsrc1;
            wave.mode = rsrc1 >> 12 & 0xff | (rsrc1 >> 21 & 1) << 8 | (rsrc1 >> 23 & 1) << 9;
            wave.set_mask(EXEC, low_bits(active));
            for (register, value) in wave.sgprs.iter_mut().zip(self.sgprs(id, index, count)) {
                *register = value;
            }
            if self.dispatch.target.generation().has_ids_in_trap_registers {
                let from_seventh = [id[1] & 0xffff | id[2] << 16, index << 25, id[0]];
                wave.sgprs[usize::from(FIRST_TRAP_SGPR) + 7..][..3].copy_from_slice(&from_seventh);
            }
            wave.need_vgprs(1);
            wave.vgprs[0][..active as usize]
                .copy_from_slice(&block.thread_ids[(index * wave_size) as usize..][..active as usize]);
        }
    }

    fn sgprs(&self, [x, y, z]: [u32; 3], wave: u32, waves: u32) -> impl Iterator<Item = u32> {
        let wave_id = wave << self.dispatch.target.generation().wave_id_shift;
        let info = u32::from(wave == 0) << 31 | wave_id | waves;
        // gfx90a's offset into scratch memory comes next, and is zero like every other register.
        let system = [x, y, z, info].into_iter().zip(7..).filter(|(_, bit)| self.descriptor.rsrc2 >> bit & 1 != 0);
        self.user_sgprs.iter().copied().chain(system.map(|(value, _)| value))
    }
}

fn check_sizes(dispatch: &Dispatch, lds: u32, scratch: u32) -> Result<(), String> {
    let ([x, y, z], most_lds) = (dispatch.block, dispatch.target.generation().lds_bytes);
    if !(1..=MOST_THREADS).contains(&(u64::from(x) * u64::from(y)).saturating_mul(z.into())) {
        Err(format!("a block of {x} x {y} x {z} threads is asked for, and a block has 1 to {MOST_THREADS}"))
    } else if lds > most_lds {
        Err(format!("{lds} bytes of shared memory (LDS) are asked for, and a block can have {most_lds}"))
    } else if scratch > MOST_SCRATCH {
        Err(format!("{scratch} bytes of stack (scratch) are asked for, and a thread can have {MOST_SCRATCH}"))
    } else {
        Ok(())
    }
}
