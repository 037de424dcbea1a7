//! The one answer to "does this place run on ROCm, on this GPU? and on CUDA?", for every language.
//!
//! A reader lowers its language's conditions to [`Term`]s and hangs each fact on a [`Guard`]. An [`Evaluator`] then
//! decides them for one [`Platform`], in three-valued logic.

mod contrast;
mod evaluator;
mod flags;
mod platform;
mod term;
mod tree;
mod truth;
mod value;

pub use contrast::Contrast;
pub use evaluator::{Evaluator, NoNames, Scope};
pub use flags::{is_cuda_flag, vendor_flag, words};
pub use platform::{AmdGpu, Platform, Property};
pub use term::{Arithmetic, Comparison, Term};
pub use tree::{Decisions, Guard, Guards};
pub use truth::Truth;
pub use value::Value;
