//! Memory for large tables that are read at random. It starts zeroed, and uses huge pages where the system has them.
#![allow(unsafe_code)]

use std::{
    io,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    slice,
};

use memmap2::{MmapMut, MmapRaw};

const HUGE_PAGE_BYTES: usize = 2 << 20;

/// A type that can live in a [`Pages`].
///
/// # Safety
/// All-zero bytes must be a valid value of the type, and it must need no drop.
pub unsafe trait Zeroed {}
// SAFETY: a plain integer.
unsafe impl Zeroed for i16 {}
// SAFETY: an array adds nothing to its items.
unsafe impl<T: Zeroed, const N: usize> Zeroed for [T; N] {}

/// A slice in pages of its own. With small pages nearly every lookup would miss the TLB as well as the cache.
pub struct Pages<T> {
    map: MmapRaw,
    /// The bytes before the first huge page.
    skip: usize,
    len: usize,
    items: PhantomData<T>,
}

impl<T: Zeroed> Pages<T> {
    /// Maps `len` items whose bytes are all zero. Fails if the system refuses the memory.
    pub fn zeroed(len: usize) -> io::Result<Self> {
        let bytes = len.checked_mul(size_of::<T>()).and_then(|bytes| bytes.checked_add(2 * HUGE_PAGE_BYTES));
        let map = MmapMut::map_anon(bytes.ok_or(io::ErrorKind::OutOfMemory)?)?;
        // Huge pages only add speed, so a refusal is not an error.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let skip = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE_BYTES;
        Ok(Self { map: map.into(), skip, len, items: PhantomData })
    }
}

impl<T: Zeroed> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the map is ours alone, and holds `len` items, aligned, after `skip`. They start as zeros.
        unsafe { slice::from_raw_parts(self.map.as_ptr().add(self.skip).cast(), self.len) }
    }
}

impl<T: Zeroed> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `&mut self` rules out any other reference.
        unsafe { slice::from_raw_parts_mut(self.map.as_mut_ptr().add(self.skip).cast(), self.len) }
    }
}
