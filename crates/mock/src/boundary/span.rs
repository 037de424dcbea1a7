//! Memory that the host and the mock GPU share.

use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::FileExt;
use std::ptr;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

pub const PAGE: u64 = 4096;

/// Bytes that may be read and written, by several threads at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    start: u64,
    size: u64,
}

/// Zeroed memory of the mock's own. It is never unmapped, so no address is used twice and no [`Span`] of it dangles.
#[derive(Clone, Copy, Debug)]
pub struct Pages(Span);

/// Sparse memory that can appear at several addresses.
pub struct Backing(File);

impl Span {
    /// # Safety
    /// The bytes must be mapped whenever the span is used.
    pub(super) unsafe fn new(start: u64, size: u64) -> Self {
        Self { start, size }
    }

    pub fn start(self) -> u64 {
        self.start
    }

    pub fn size(self) -> u64 {
        self.size
    }

    pub fn end(self) -> u64 {
        self.start + self.size
    }

    pub fn contains(self, address: u64) -> bool {
        (self.start..self.end()).contains(&address)
    }

    pub fn part(self, offset: u64, size: u64) -> Option<Self> {
        (offset.checked_add(size)? <= self.size).then(|| Self { start: self.start + offset, size })
    }

    /// For a client's memory, which it may have unmapped.
    pub fn is_mapped(self) -> bool {
        // SAFETY: `sysconf` has no precondition, and `MS_ASYNC` only checks its range.
        unsafe {
            let first = self.start - self.start % libc::sysconf(libc::_SC_PAGESIZE) as u64;
            libc::msync(first as _, (self.end() - first) as usize, libc::MS_ASYNC) == 0
        }
    }

    /// The aligned words that hold the bytes.
    pub fn words(self) -> &'static [AtomicU64] {
        let first = self.start & !7;
        // SAFETY: an aligned word lies in the same page as any of its bytes, and atomics allow shared changes.
        unsafe { std::slice::from_raw_parts(first as *const AtomicU64, (self.end() - first).div_ceil(8) as usize) }
    }

    /// The whole dwords from the start on. None, if that is not aligned.
    pub fn dwords(self) -> &'static [AtomicU32] {
        let count = if self.start.is_multiple_of(4) { self.size / 4 } else { 0 };
        // SAFETY: they are aligned and mapped. Accesses of different sizes meet only where a kernel has a race.
        unsafe { std::slice::from_raw_parts((self.start & !3) as *const AtomicU32, count as usize) }
    }

    pub fn bytes(self) -> &'static [AtomicU8] {
        // SAFETY: as for `dwords`.
        unsafe { std::slice::from_raw_parts(self.start as *const AtomicU8, self.size as usize) }
    }

    pub fn to_vec(self) -> Vec<u8> {
        let mut bytes = vec![0; self.size as usize];
        // SAFETY: the span is mapped, and the vector is as long.
        unsafe { ptr::copy(self.start as *const u8, bytes.as_mut_ptr(), bytes.len()) };
        bytes
    }

    /// `None` if the bytes do not fit.
    pub fn write(self, offset: u64, bytes: &[u8]) -> Option<()> {
        let place = self.part(offset, bytes.len() as u64)?;
        // SAFETY: `place` is mapped, and is as long as `bytes`.
        unsafe { ptr::copy(bytes.as_ptr(), place.start as *mut u8, bytes.len()) };
        Some(())
    }

    /// Copies as many bytes as both spans have. They may overlap.
    pub fn copy_from(self, source: Self) {
        // SAFETY: both spans are mapped.
        unsafe { ptr::copy(source.start as *const u8, self.start as *mut u8, self.size.min(source.size) as usize) };
    }
}

impl Pages {
    /// Maps `size` bytes, at `wanted` if that is free. They take no memory until they are touched.
    pub fn map(wanted: u64, size: u64) -> Option<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: without MAP_FIXED, no mapping is replaced.
        let start = unsafe { libc::mmap(wanted as _, size as usize, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        let pages = (start != libc::MAP_FAILED).then_some(Self(Span { start: start as u64, size }));
        pages.inspect(|pages| pages.keep_small())
    }

    pub fn span(self) -> Span {
        self.0
    }

    /// Makes `part` of these pages show a backing from an offset on, or with `None` be fresh again.
    pub fn overlay(self, part: Span, shown: Option<(&Backing, u64)>) -> Option<()> {
        match shown {
            Some((backing, offset)) => self.replace(part, libc::MAP_SHARED, backing.0.as_raw_fd(), offset as i64),
            None => self.replace(part, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0),
        }
    }

    /// Makes `part` of these pages a copy of a backing's start. A page is copied when it is first written.
    pub fn copy_lazily(self, part: Span, backing: &Backing) -> Option<()> {
        self.replace(part, libc::MAP_PRIVATE, backing.0.as_raw_fd(), 0)
    }

    fn replace(self, part: Span, kind: i32, file: i32, offset: i64) -> Option<()> {
        let part = self.0.part(part.start.checked_sub(self.0.start)?, part.size)?;
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, kind | libc::MAP_FIXED | libc::MAP_NORESERVE);
        // SAFETY: only the mock's own pages are replaced, by others that can be read and written.
        let start = unsafe { libc::mmap(part.start as _, part.size as usize, access, flags, file, offset) };
        (start != libc::MAP_FAILED).then(|| Self(part).keep_small())
    }

    /// Gives the memory and its page tables back to the system. The addresses stay mapped, and read as zero.
    pub fn discard(self) {
        self.overlay(self.0, None);
    }

    pub fn prefer_huge(self) {
        // SAFETY: this advice changes no contents.
        unsafe { libc::madvise(self.0.start as _, self.0.size as usize, libc::MADV_HUGEPAGE) };
    }

    /// Allocations are far apart, so with huge pages the smallest would cost 2 MiB.
    fn keep_small(self) {
        // SAFETY: this advice changes no contents.
        unsafe { libc::madvise(self.0.start as _, self.0.size as usize, libc::MADV_NOHUGEPAGE) };
    }
}

impl Backing {
    pub fn new() -> Option<Self> {
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"rocready mock".as_ptr(), libc::MFD_CLOEXEC) };
        // SAFETY: the descriptor is new, and has no other owner.
        (descriptor >= 0).then(|| Self(unsafe { File::from_raw_fd(descriptor) }))
    }

    /// Adds zeroed bytes, and returns their offset.
    pub fn grow(&mut self, size: u64) -> Option<u64> {
        let offset = self.0.metadata().ok()?.len();
        self.0.set_len(offset.checked_add(size)?).ok().map(|()| offset)
    }

    pub fn write(&self, offset: u64, bytes: &[u8]) -> Option<()> {
        self.0.write_all_at(bytes, offset).ok()
    }

    /// Gives the memory of these bytes back to the system.
    pub fn discard(&self, offset: u64, size: u64) {
        let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        // SAFETY: it takes no pointer, and the file keeps its size.
        unsafe { libc::fallocate(self.0.as_raw_fd(), mode, offset as i64, size as i64) };
    }
}
