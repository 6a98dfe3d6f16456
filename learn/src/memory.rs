//! Large tables that are read at random: zeroed, in huge pages where the system has them, and prefetched.
#![allow(unsafe_code)]

use std::{
    io,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    slice,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use memmap2::{MmapMut, MmapRaw};

const HUGE_PAGE_BYTES: usize = 2 << 20;

/// An `f32` that threads share without locks. Of two updates at once one may be lost, which training does not mind.
#[repr(transparent)]
pub(crate) struct SharedF32(AtomicU32);

impl SharedF32 {
    #[inline(always)]
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    #[inline(always)]
    pub fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

/// A type that can live in a [`Pages`].
///
/// # Safety
/// All zeros must be a value of it, and it must need no drop.
pub(crate) unsafe trait Zeroed {}
// SAFETY: a plain integer.
unsafe impl Zeroed for i16 {}
// SAFETY: a plain integer inside.
unsafe impl Zeroed for SharedF32 {}
// SAFETY: an array adds nothing to its items.
unsafe impl<T: Zeroed, const N: usize> Zeroed for [T; N] {}

/// A slice in pages of its own. With small pages nearly every lookup would miss the TLB as well as the cache.
pub(crate) struct Pages<T> {
    map: MmapRaw,
    /// The bytes before the first huge page.
    skip: usize,
    len: usize,
    items: PhantomData<T>,
}

impl<T: Zeroed> Pages<T> {
    pub fn zeroed(len: usize) -> io::Result<Self> {
        let bytes = len.checked_mul(size_of::<T>()).and_then(|bytes| bytes.checked_add(2 * HUGE_PAGE_BYTES));
        let map = MmapMut::map_anon(bytes.ok_or(io::ErrorKind::OutOfMemory)?)?;
        // Without huge pages all is the same but slower, so a refusal is no error.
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

/// Starts to bring an item into the cache, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch<T>(table: &[T], index: u32) {
    let address = table.as_ptr().wrapping_add(index as usize);
    // SAFETY: a prefetch is a hint that never faults, and every x86-64 has it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
