//! The pointers that clients pass.

use std::ffi::{CStr, c_char};

use super::Span;
use crate::status::{Result, Status};

/// Where a result goes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// One value to read, or the first of several.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(*const T);

/// Where the value of an attribute goes. The attribute decides how many bytes there is room for.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Answer(*mut u8);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

/// The start of memory whose size is another argument.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pointer(u64);

/// A function like `malloc`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Allocator(Option<extern "C" fn(usize) -> Answer>);

impl<T: Copy> Out<T> {
    pub fn set(self, value: T) -> Result {
        if self.is_null() {
            return Err(Status::INVALID_ARGUMENT);
        }
        // SAFETY: the caller gave room for a `T`.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    /// What is there now. Only for a value that the caller or [`set`](Self::set) has written.
    pub fn get(self) -> Result<T> {
        In(self.0).get()
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// For an array of `count` values, which is read and then written.
    pub fn update_each(self, count: u32, change: impl Fn(T) -> Result<T>) -> Result {
        let values = In(self.0).list(count)?;
        (0..).zip(values).try_for_each(|(index, value)| Self(self.0.wrapping_add(index)).set(change(value)?))
    }

    /// Refuses a null pointer before anything is made that would then be lost.
    pub fn required(self) -> Result<Self> {
        if self.is_null() { Err(Status::INVALID_ARGUMENT) } else { Ok(self) }
    }
}

impl<T: Copy> In<T> {
    pub fn get(self) -> Result<T> {
        Ok(self.list(1)?[0])
    }

    pub fn list(self, count: u32) -> Result<Vec<T>> {
        if self.0.is_null() && count > 0 {
            return Err(Status::INVALID_ARGUMENT);
        }
        // SAFETY: the caller gave `count` values.
        Ok((0..count as usize).map(|index| unsafe { self.0.add(index).read_unaligned() }).collect())
    }
}

impl Answer {
    pub fn set(self, bytes: &[u8]) -> Result {
        if self.0.is_null() {
            return Err(Status::INVALID_ARGUMENT);
        }
        // SAFETY: the caller gave room for the attribute that it asked for, and `bytes` has that attribute's width.
        unsafe { self.0.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    /// The first 32 bits, in which the caller of some functions says how much room there is.
    pub fn room(self) -> Result<u32> {
        In(self.0.cast::<u32>()).get()
    }
}

impl Text {
    pub fn get(self) -> Result<String> {
        if self.0.is_null() {
            return Err(Status::INVALID_ARGUMENT);
        }
        // SAFETY: the caller gave a C string.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned())
    }
}

impl Pointer {
    pub fn address(self) -> u64 {
        self.0
    }

    /// Pinned memory may be named by the address that GPUs use.
    pub fn span(self, size: u64) -> Result<Span> {
        let fits = self.0.checked_add(size).is_some_and(|end| end <= i64::MAX as u64);
        // SAFETY: the caller keeps this memory for as long as the runtime was told to use it.
        (self.0 != 0 && fits)
            .then(|| unsafe { Span::new(self.0 & !crate::memory::PINNED, size) })
            .ok_or(Status::INVALID_ARGUMENT)
    }
}

impl Allocator {
    /// The address of a copy of `bytes` that the caller will free; `None` if it gave no function.
    pub fn copy(self, bytes: &[u8]) -> Option<Result<u64>> {
        let room = self.0?(bytes.len().max(1));
        Some(room.set(bytes).map(|()| room.0 as u64).map_err(|_| Status::OUT_OF_RESOURCES))
    }
}
