//! Turns a function of one lane's values into a loop over a wave, which the compiler can vectorise. The function's
//! types tell the decoder how wide the operands are.
//!
//! The loops also run for idle lanes, on any bits at all, so the functions must never panic.

use std::ops::Range;
use std::sync::Arc;

use super::rounding::Exactness;
use super::types::{Type, Value};
use crate::simd::for_each_processor;
use crate::wave::{GROUP, Lanes};

/// The low and high words of a source.
pub type Input<'a> = [&'a Lanes; 2];

#[repr(C, align(64))]
pub struct Output {
    pub value: [Lanes; 2],
    /// 0 or 1 for each lane.
    pub flags: [u8; 64],
}

impl Output {
    pub const ZERO: Self = Self { value: [[0; 64]; 2], flags: [0; 64] };
}

/// It computes these groups of lanes.
type Kernel = dyn Fn(&[Input; 4], &mut Output, Range<usize>) + Send + Sync;

#[derive(Clone)]
pub struct Operation {
    pub kernel: Arc<Kernel>,
    pub sources: Vec<Type>,
    /// What the last source is, if the instruction has no field for it.
    pub implied: Option<Implied>,
    pub result: Option<Type>,
    /// It yields a bit for each lane: a comparison or a carry.
    pub has_flag: bool,
    pub exactness: Exactness,
    pub dependence: Dependence,
}

/// Which bits of a result an input bit can change, for the detector of uninitialized values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dependence {
    /// The operation picks, masks or shifts bits, as a copy may.
    Moves,
    /// A bit changes those above it too.
    Carries,
    /// Any bit changes all.
    Mixes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Implied {
    Destination,
    Vcc,
    LaneId,
    ClampsOverflow,
}

impl Operation {
    fn new<R: Outcome>(
        sources: &[Type],
        kernel: impl Fn(&[Input; 4], &mut Output, Range<usize>) + Send + Sync + 'static,
    ) -> Self {
        Self::boxed(Arc::new(kernel), sources, R::RESULT, R::HAS_FLAG)
    }

    #[inline(never)]
    fn boxed(kernel: Arc<Kernel>, sources: &[Type], result: Option<Type>, has_flag: bool) -> Self {
        let (exactness, dependence) = (Exactness::Rounded, Dependence::Mixes);
        Self { kernel, sources: sources.to_vec(), implied: None, result, has_flag, exactness, dependence }
    }

    pub fn implying(self, last: Implied) -> Self {
        Self { implied: Some(last), ..self }
    }

    /// `usual` is much quicker, and does the same when the last source is zero in every lane.
    pub fn unless_last_is_zero(self, usual: Self) -> Self {
        let (general, last) = (self.kernel, self.sources.len() - 1);
        let kernel = move |inputs: &[Input; 4], output: &mut Output, groups| {
            let is_usual = inputs[last][0].iter().fold(0, |all, word| all | word) == 0;
            if is_usual { (usual.kernel)(inputs, output, groups) } else { general(inputs, output, groups) }
        };
        Self { kernel: Arc::new(kernel), ..self }
    }

    pub fn which(self, dependence: Dependence) -> Self {
        Self { dependence, ..self }
    }

    pub fn with(self, exactness: Exactness) -> Self {
        Self { exactness, ..self }
    }
}

/// What a lane's function returns: a value, a [`Flag`], or both.
pub trait Outcome {
    const RESULT: Option<Type>;
    const HAS_FLAG: bool;
    fn store(self, output: &mut Output, lane: usize);
}

pub struct Flag(pub bool);

impl<T: Value> Outcome for T {
    const RESULT: Option<Type> = Some(T::TYPE);
    const HAS_FLAG: bool = false;

    #[inline(always)]
    fn store(self, output: &mut Output, lane: usize) {
        output.value[0][lane] = self.bits() as u32;
        if T::TYPE.dwords() == 2 {
            output.value[1][lane] = (self.bits() >> 32) as u32;
        }
    }
}

impl Outcome for Flag {
    const RESULT: Option<Type> = None;
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn store(self, output: &mut Output, lane: usize) {
        output.flags[lane] = self.0.into();
    }
}

impl<T: Value> Outcome for (T, bool) {
    const RESULT: Option<Type> = Some(T::TYPE);
    const HAS_FLAG: bool = true;

    #[inline(always)]
    fn store(self, output: &mut Output, lane: usize) {
        self.0.store(output, lane);
        Flag(self.1).store(output, lane);
    }
}

#[inline(always)]
fn get<T: Value>([low, high]: Input, lane: usize) -> T {
    T::from_words(low[lane], high[lane])
}

for_each_processor! {
    fn each_lane<R: Outcome, F: Fn(usize) -> R>(output: &mut Output, groups: Range<usize>, compute: F) {
        for group in groups {
            // The loop has a fixed length, and plainly stays within the wave.
            let first = group % 4 * GROUP;
            for lane in first..first + GROUP {
                compute(lane).store(output, lane);
            }
        }
    }
}

macro_rules! arity {
    ($name:ident: $($ty:ident $index:literal),*) => {
        pub fn $name<$($ty: Value,)* R: Outcome>(f: impl Fn($($ty),*) -> R + Send + Sync + 'static) -> Operation {
            Operation::new::<R>(&[$($ty::TYPE),*], move |inputs, output, groups| {
                each_lane(output, groups, #[inline(always)] |lane| f($(get(inputs[$index], lane)),*));
            })
        }
    };
}

arity!(op1: A 0);
arity!(op2: A 0, B 1);
arity!(op3: A 0, B 1, C 2);
arity!(op4: A 0, B 1, C 2, D 3);
