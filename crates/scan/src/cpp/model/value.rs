//! What is known of a value at one point of a function. The default knows nothing.

use std::hash::{BuildHasher, Hash};
use std::num::{NonZeroI32, NonZeroU32};
use std::rc::Rc;

use rocready_syntax::cpp::body::{Name, Place};
use rocready_syntax::cpp::size_of_type;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::index::Symbol;
use super::range::Range;

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub range: Range,
    pub declared: Type,
    pub divergence: Divergence,
    pub role: Role,
    pub number: Number,
    pub taint: Taint,
    /// What it points into, or was loaded from.
    pub memory: Option<Memory>,
    pub parts: Option<Rc<Parts>>,
}

/// A value number: two values with the same one are equal, so a test of one bounds the other. Zero is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Number(pub u64);

impl Number {
    pub const NONE: Self = Self(0);
    /// `threadIdx.x`.
    pub const THREAD: Self = Self(1);
    /// A thread's index among its 32.
    pub const LANE_OF_32: Self = Self(2);
    /// The size of the groups of which only one thread runs.
    pub const GROUP_OF_ONE: Self = Self(3);
    /// 1 where only the first threads of some groups run.
    pub const FIRST_LANE: Self = Self(8);

    pub fn of(what: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one(what) | 4)
    }

    /// `threadIdx` along an axis.
    pub fn thread(axis: usize) -> Self {
        if axis == 0 { Self::THREAD } else { Self::of(("threadIdx", axis)) }
    }

    /// The number of what is calculated from two values.
    pub fn derived(self, how: impl Hash, other: Self) -> Self {
        if self == Self::NONE || other == Self::NONE { Self::NONE } else { Self::of((self, how, other)) }
    }
}

/// Between which threads a value differs. Ordered so that a result has the greatest of its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Divergence {
    Uniform,
    #[default]
    Unknown,
    /// Only between groups of 64 threads, or between the hardware's waves.
    PerWave,
    /// Only between groups of 32 threads.
    PerWarp,
    PerLane,
}

/// What a value means for the lanes. It follows from how the value is calculated, and never from a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    None,
    /// `threadIdx.x`, or that plus an offset.
    ThreadIndex,
    /// `threadIdx.y`.
    Row,
    BlockIndex,
    BlockSize,
    /// A thread's index among its 32.
    LaneOf32,
    /// A thread's index in the hardware's wave.
    LaneOfWave,
    /// A lane of 32 with this value added or, if not `is_added`, subtracted.
    MovedLane {
        by: Number,
        is_added: bool,
    },
    /// The result of a division. Times 32, it is a size that is rounded.
    Quotient,
    /// 32 times a number that is known only at run time.
    Times32,
    /// The cooperative group of a whole block.
    Block,
    /// A block collective of CUB, and one with the storage that it was given.
    CollectiveType,
    Collective(Place),
    /// The storage of a block collective, and the variable of that type that is declared here.
    StorageType,
    Storage(Place),
}

/// A declared type, through aliases and template parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    /// Its name without qualifiers, such as `half` or `unsigned long`.
    pub name: Option<Symbol>,
    /// How many `*` and array bounds it has.
    pub pointers: u8,
    /// The size of what is left without those.
    pub bytes: Option<u8>,
    /// For an integer, whether it is unsigned.
    pub is_unsigned: Option<bool>,
    /// Whether it has 8 bytes only because HIP's ballots do.
    pub is_of_ballot: bool,
}

impl Type {
    pub const fn integer(bytes: i64, is_unsigned: bool) -> Self {
        Self { name: None, pointers: 0, bytes: Some(bytes as u8), is_unsigned: Some(is_unsigned), is_of_ballot: false }
    }

    pub fn named(text: &str) -> Self {
        Self::of(&Name {
            bytes: size_of_type(text.split(' ')).map(|bytes| bytes as u8),
            text,
            symbol: Symbol::of(text),
        })
    }

    pub fn of(&Name { text: name, symbol, bytes }: &Name) -> Self {
        let is_unsigned = match name {
            "int" | "long" | "short" | "char" | "int8_t" | "int16_t" | "int32_t" | "int64_t" => Some(false),
            "size_t" | "uint" | "ulong" | "ushort" | "uchar" | "uintptr_t" | "bool" => Some(true),
            _ => (name.starts_with("unsigned ") || name.starts_with("uint") && name.ends_with("_t")).then_some(true),
        };
        Self { name: Some(symbol), bytes, is_unsigned, ..Self::default() }
    }

    pub fn size(self) -> Option<i64> {
        if self.pointers > 0 { Some(8) } else { self.bytes.map(i64::from) }
    }

    /// The size of an integer.
    pub fn integer_bytes(self) -> Option<i64> {
        self.bytes.filter(|_| self.pointers == 0 && self.is_unsigned.is_some()).map(i64::from)
    }

    pub fn is_bool(self) -> bool {
        self.pointers == 0 && self.name == Some(const { Symbol::constant("bool") })
    }

    /// The type in which two operands are calculated.
    pub fn common(self, other: Self) -> Self {
        let rank = |it: Self| {
            it.integer_bytes().map(|bytes| (bytes.max(4), !it.is_of_ballot, bytes >= 4 && it.is_unsigned == Some(true)))
        };
        match (rank(self), rank(other)) {
            _ if self.pointers > 0 => self,
            _ if other.pointers > 0 => other,
            (a, b)
                if let Some((bytes, is_own, is_unsigned)) =
                    a.max(b).filter(|most| most.0 == 8 || a.min(b).is_some()) =>
            {
                Self { is_of_ballot: !is_own, ..Self::integer(bytes, is_unsigned) }
            }
            _ if self == other => self,
            _ => Self::default(),
        }
    }

    /// A constant as this type holds it.
    pub fn wrap(self, value: i64) -> i64 {
        match (self.integer_bytes(), self.is_unsigned) {
            _ if self.is_bool() => (value != 0).into(),
            (Some(bytes @ 1..8), Some(true)) => value & ((1 << (8 * bytes)) - 1),
            (Some(bytes @ 1..8), _) => value << (64 - 8 * bytes) >> (64 - 8 * bytes),
            _ => value,
        }
    }
}

/// An index into one of the lists of the [`super::flow`]. A value is copied often, so an absent one takes no extra room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(NonZeroU32);

impl Id {
    pub fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Where a value comes from. It passes to whatever is calculated from the value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Taint {
    /// A read of the hardware's width.
    pub wave_size: Option<Id>,
    /// A literal 64, on a target with 32 lanes.
    pub literal_64: Option<Id>,
    /// The template argument that a constant was chosen at.
    pub chosen_at: Option<Id>,
    /// The latest read of memory that another thread may write.
    pub poll: Option<Id>,
    /// The latest loop that changes it from one round to the next.
    pub varies_in: u32,
    /// The ballot that it is the bits of, and the shuffle that it is the result of.
    pub ballot: Option<Id>,
    pub shuffle: Option<Id>,
    /// The downward shuffles that it is worked out from, a bit for each.
    pub sums: u64,
    /// A constant that was divided by 32 on the way.
    pub divided_by_32: Option<NonZeroI32>,
    /// In a sum, the factor of the hardware's lane, and the least factor of a block's or a wave's index.
    pub lane_stride: Option<NonZeroI32>,
    pub tile_stride: Option<NonZeroI32>,
    /// A literal that only the device pass sees.
    pub is_device_only: bool,
    pub is_ptx_version: bool,
    /// A 32 that is written as such, or as its mask or logarithm. One that is only worked out from other sizes is a tile's.
    pub is_written_32: bool,
    /// A number that an atomic counter has handed out.
    pub is_ticket: bool,
}

impl Taint {
    pub fn with(self, other: Self) -> Self {
        Self {
            wave_size: self.wave_size.or(other.wave_size),
            literal_64: self.literal_64.or(other.literal_64),
            chosen_at: self.chosen_at.or(other.chosen_at),
            poll: self.poll.max(other.poll),
            varies_in: self.varies_in.max(other.varies_in),
            ballot: self.ballot.or(other.ballot),
            shuffle: self.shuffle.or(other.shuffle),
            sums: self.sums | other.sums,
            divided_by_32: self.divided_by_32.or(other.divided_by_32),
            lane_stride: None,
            tile_stride: None,
            is_device_only: self.is_device_only || other.is_device_only,
            is_ptx_version: self.is_ptx_version || other.is_ptx_version,
            is_written_32: self.is_written_32 || other.is_written_32,
            is_ticket: self.is_ticket || other.is_ticket,
        }
    }

    /// The part that also passes through a load, a condition or a function that is not followed.
    pub fn indirect(self) -> Self {
        Self {
            poll: self.poll,
            varies_in: self.varies_in,
            is_ticket: self.is_ticket,
            sums: self.sums,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// The variable or member that it belongs to.
    pub object: Number,
    pub is_shared: bool,
    pub is_volatile: bool,
    /// Whether it is an array of the thread's own.
    pub is_private: bool,
    /// For an array, the entries of each dimension that is yet to be indexed. Zero is unknown, and 255 is that or more.
    pub lengths: [u8; 3],
    pub dimensions: u8,
    /// Whether each thread of a block has its own address.
    pub is_per_thread: bool,
    /// Whether the value is what stands there, and not the address.
    pub is_loaded: bool,
}

#[derive(Debug)]
pub enum Parts {
    /// The members of an object, or the constants and aliases of a class.
    Fields(Vec<(Symbol, Value)>),
    /// The entries of `{a, b}`.
    List(Vec<Value>),
    /// A name that may be a kernel's, with its template arguments and the file that names it.
    Function { name: Symbol, arguments: Vec<Value>, file: u32 },
    /// The bounds that a condition puts on values where it fails, and where it holds.
    Bounds([Implied; 2]),
}

/// The bounds that follow from a condition.
pub type Implied = SmallVec<[(Number, Range); 2]>;

impl Value {
    pub fn constant(value: i64, declared: Type) -> Self {
        let range = Range::tight(value, value);
        Self { range, declared, divergence: Divergence::Uniform, number: Number::of(value), ..Self::default() }
    }

    pub fn int(value: i64) -> Self {
        Self::constant(value, Type::integer(4, false))
    }

    /// The size of a warp in a port.
    pub fn warp_of_32() -> Self {
        Self { taint: Taint { is_written_32: true, ..Taint::default() }, ..Self::int(32) }
    }

    pub fn of_type(declared: Type) -> Self {
        Self { declared, ..Self::default() }
    }

    /// An unknown value that is worked out from these.
    pub fn depending_on<'v>(operands: impl IntoIterator<Item = &'v Self>) -> Self {
        operands.into_iter().fold(Self::default(), |sum, operand| Self {
            divergence: sum.divergence.max(operand.divergence),
            taint: sum.taint.with(operand.taint.indirect()),
            ..sum
        })
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.range.constant()
    }

    /// A constant that does not come from the hardware's width.
    pub fn as_plain_constant(&self) -> Option<i64> {
        self.as_constant().filter(|_| self.taint.wave_size.is_none())
    }

    pub fn field(&self, name: Symbol) -> Option<&Self> {
        match self.parts.as_deref()? {
            Parts::Fields(fields) => fields.iter().rfind(|field| field.0 == name).map(|field| &field.1),
            _ => None,
        }
    }

    pub fn with_field(mut self, name: Symbol, value: Self) -> Self {
        /// How many members of one object are told apart.
        const MAX_FIELDS: usize = 32;
        self.taint.sums |= value.taint.sums;
        let mut fields = vec![(name, value)];
        if let Some(Parts::Fields(others)) = self.parts.as_deref() {
            fields.extend(others.iter().filter(|field| field.0 != name).take(MAX_FIELDS).cloned());
        }
        (self.parts, self.number) = (Some(Parts::Fields(fields).into()), Number::NONE);
        self
    }

    /// A value that is this one on some paths and the other on the rest.
    pub fn join(&self, other: &Self) -> Self {
        let parts = match (&self.parts, &other.parts) {
            (Some(a), Some(b)) if Rc::ptr_eq(a, b) => Some(a.clone()),
            (Some(a), Some(_)) if let Parts::Fields(fields) = &**a => {
                // Members of members are dropped, which keeps this from going deep.
                let join =
                    |(name, value): &(Symbol, Self)| Some((*name, value.without_parts().join(other.field(*name)?)));
                Some(Parts::Fields(fields.iter().filter_map(join).collect()).into())
            }
            _ => None,
        };
        Self {
            range: self.range.join(other.range),
            declared: if self.declared == other.declared {
                self.declared
            } else {
                self.declared.common(other.declared)
            },
            divergence: self.divergence.max(other.divergence),
            role: if self.role == other.role { self.role } else { Role::None },
            number: if self.number == other.number { self.number } else { Number::NONE },
            taint: self.taint.with(other.taint),
            memory: self.memory.or(other.memory),
            parts,
        }
    }

    fn without_parts(&self) -> Self {
        Self { parts: None, ..self.clone() }
    }

    /// A digest of all that can change what a function does with it as an argument, and where that is reported.
    pub fn digest(&self) -> Number {
        Number::of((self.shape(), self.taint.chosen_at))
    }

    /// The same without the place.
    pub fn shape(&self) -> Number {
        let own = |it: &Self| {
            let flags =
                (it.taint.wave_size.is_some(), it.taint.is_written_32, it.memory.map(|memory| memory.is_shared));
            Number::of((it.range, it.declared, it.role, it.divergence, flags))
        };
        match self.parts.as_deref() {
            Some(Parts::Fields(fields)) => fields.iter().fold(own(self), |sum, field| Number::of((sum, own(&field.1)))),
            Some(Parts::Function { name, arguments, .. }) => {
                arguments.iter().fold(Number::of(name), |sum, argument| Number::of((sum, own(argument))))
            }
            _ => own(self),
        }
    }
}
