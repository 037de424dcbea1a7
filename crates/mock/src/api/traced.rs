//! How arguments appear in the trace.

use serde_json::Value;

use super::Handle;
use crate::agent::{Agent, Pool};
use crate::boundary::{Allocator, Answer, In, Out, Pointer, Text};
use crate::status::Status;
use crate::trace::hex;

pub trait Traced {
    /// `None` leaves the argument out. A result has been written only if the call succeeded.
    fn traced(&self, _succeeded: bool) -> Option<Value> {
        None
    }
}

macro_rules! shown_as {
    ($($($type:ty)|+ => |$argument:ident| $value:expr;)*) => {$($(
        impl Traced for $type {
            fn traced(&self, _: bool) -> Option<Value> {
                let $argument = *self;
                Some($value.into())
            }
        }
    )+)*};
}

shown_as! {
    bool | u16 | u32 | u64 | i32 | i64 => |number| number;
    Agent | Pool => |handle| handle.to_string();
    Handle => |handle| hex(handle.0);
    Pointer => |pointer| hex(pointer.address());
    Status => |status| status.name();
    Text => |text| text.get().ok()?;
}

impl<T: Traced + Copy> Traced for Out<T> {
    fn traced(&self, succeeded: bool) -> Option<Value> {
        succeeded.then(|| self.get().ok()?.traced(true)).flatten()
    }
}

impl Traced for [u64; 2] {}
impl Traced for Answer {}
impl Traced for Allocator {}
impl<T> Traced for In<T> {}
impl<Callback> Traced for Option<Callback> {}
