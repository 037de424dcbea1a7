//! What several checks share.

pub mod atomics;
pub mod blas;
pub mod code;
pub mod installs;
pub mod permissions;
pub mod selection;
pub mod setting;
pub mod wheels;
pub mod words;
