//! What the model found out, place by place.

use rocready_knowledge::api::Overload;
pub use rocready_syntax::cpp::body::Place;

use super::range::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    pub place: Place,
    pub event: Event,
    /// What holds for the whole kernel in which it happens.
    pub kernel: Summary,
}

/// What a kernel does, with the functions that it calls and the launch that starts it. A device function that no kernel
/// is seen to call has one of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Summary {
    /// How it learns the hardware's width, if it calculates with that.
    pub wave_size: Option<WaveSource>,
    pub counts_in_32: bool,
    /// Whether some of its warps wait for others, or leave before a barrier. Two such warps cannot share a wave.
    pub needs_independent_warps: bool,
    /// Whether a limit was hit, or code could not be read, so that the other fields may miss something.
    pub is_partial: bool,
}

impl Summary {
    pub(super) fn add(&mut self, other: Self) {
        self.wave_size = self.wave_size.max(other.wave_size);
        self.counts_in_32 |= other.counts_in_32;
        self.needs_independent_warps |= other.needs_independent_warps;
        self.is_partial |= other.is_partial;
    }

    pub fn follows_hardware(self) -> bool {
        self.wave_size.is_some() && !self.counts_in_32
    }

    pub fn mixes_widths(self) -> bool {
        self.wave_size.is_some() && self.counts_in_32
    }
}

/// Ordered so that a source which no edit can turn into 32 comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaveSource {
    /// `warpSize`, in a kernel or as a property of the device.
    WarpSize,
    /// A constant that is chosen for AMD, or by a test of the wave size.
    Constant,
    /// A name of PyTorch, hipCUB, rocPRIM or the compiler.
    Library(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// A call that a rule asks about was read here, where its text stands, whether or not it runs on the target.
    Read,
    /// The lane mask of a `*_sync` call, where the call's text stands.
    Masked {
        name: &'static str,
        mask: Mask,
        is_in_upper_half: bool,
    },
    Shuffle(LaneCall, Shuffle),
    Ballot(LaneCall, BallotUse),
    /// A vote or a reduction.
    Vote(LaneCall),
    /// A warp collective of CUB that is given no width.
    WarpCollective(&'static str),
    /// The number of threads that reaches a block collective of CUB, where it is chosen.
    BlockCollective {
        threads: i64,
    },
    /// A block collective uses its storage again with no barrier since the last time.
    StorageReused {
        storage: Place,
    },
    /// The code counts lanes in 32s.
    CountsIn32(Sign),
    /// The code calculates with the hardware's width, or calls a function of another file that does.
    UsesWaveSize(WaveUse),
    /// A 64 that is written here becomes a number of lanes.
    LanesFixedAt64,
    /// Host code uses a number that a macro of the device pass chooses.
    DeviceOnlyConstant(i64),
    /// Host code compares the PTX or binary version of a kernel with an NVIDIA generation.
    PtxVersionTest,
    /// Whole warps return here, and a barrier follows.
    EarlyExit,
    Spin(Spin),
    /// A `__syncwarp` that the project defines as nothing orders accesses to shared memory.
    EmptyWarpBarrier,
    /// A shift whose count reaches the width of its operand.
    Shift {
        bits: i64,
        count: Range,
        is_by_lane: bool,
    },
    /// A static array in shared memory, with the kernel's bytes before and after it.
    SharedArray {
        before: i64,
        after: i64,
        is_conditional: bool,
    },
    SharedRequest(SharedRequest),
    /// A compiled kernel is launched by its handle with 32 threads for each of some number of warps.
    ModuleLaunchIn32s,
    /// A device-wide radix sort from a bit above 0 to the key's last.
    SortOfHighBits {
        first_bit: i64,
    },
    /// A kernel is given the host address of registered memory.
    RegisteredArgument,
    /// A type is used in a way that some ROCm release refuses.
    Overload(&'static Overload),
    /// A routine of cuBLAS for half precision is given a pointer to `half`.
    HalfToBlas,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WaveUse {
    pub source: WaveSource,
    /// Where the text that reads it stands.
    pub origin: Place,
    pub is_in_callee: bool,
    /// Whether the same function also counts in 32s.
    pub is_beside_32: bool,
}

/// A call that works across lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LaneCall {
    pub name: &'static str,
    /// Where the call's text stands.
    pub written: Place,
    pub mask: Option<Mask>,
    /// Whether the project's own macro of an intrinsic's name leads to it.
    pub is_mapped: bool,
    /// Whether it gets the overload that `fix` writes, for which a warp has 32 lanes on every GPU.
    pub has_warps_of_32: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mask {
    pub place: Place,
    /// The size of its type.
    pub bytes: Option<i64>,
    /// Whether it has 8 bytes only because HIP's ballots do.
    pub is_of_ballot: bool,
    pub value: Option<i64>,
}

impl Mask {
    /// Whether it has 64 bits even where ballots have 32.
    pub fn is_wide(self) -> bool {
        self.bytes == Some(8) && !self.is_of_ballot
    }

    /// Whether it is a constant that names none of the lanes 32 to 63.
    pub fn is_low_half(self) -> bool {
        self.value.is_some_and(|value| (1..=0xffff_ffff).contains(&value))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shuffle {
    pub direction: Direction,
    pub width: Width,
    /// The greatest source lane, distance or set of bits to flip.
    pub longest_step: Option<i64>,
    /// Whether its result is used only by lanes that read within their own 32.
    pub stays_in_group: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Indexed,
    Up,
    Down,
    Butterfly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    /// None is given, or the wave size is.
    Wave,
    /// It is given, as a constant that is chosen for AMD. Whoever did that has thought of the steps too.
    ChosenForAmd,
    Constant(i64),
    Unknown,
}

/// What becomes of a ballot. Ordered so that the use which matters most comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BallotUse {
    Unknown,
    /// Shifted right, as when a thread takes its own half.
    Shifted,
    /// Kept in 64 bits, or used as a mask.
    Whole,
    /// Converted to 32 bits by a cast, a variable, a parameter or a result.
    Converted,
    /// Passed to a function of 32 bits.
    Counted(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// `% 32`, `& 31`, `/ 32` or `>> 5` on a thread's index.
    Arithmetic,
    /// A shuffle of width 32, or a function in another file that has one or a tree of 32 lanes.
    Collective,
    /// A stride or a tile that is as long as 32 lanes reach.
    Stride,
    /// An array with fewer entries than the lane that indexes it can be.
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spin {
    /// Several lanes of a wave try to take one lock, and the winner keeps it beyond the loop.
    Lock,
    SharedFlag,
    /// A flag in global memory that the same kernel sets later.
    GlobalFlag,
}

/// Dynamic shared memory for a launch, or the opt-in that allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SharedRequest {
    pub bytes: Range,
    /// The expression for the bytes.
    pub size: Place,
    pub is_opt_in: bool,
    /// Whether the code has asked the device for its limit by then.
    pub knows_limit: bool,
}
