//! Builds only if nothing below it links `std`, whose panic handler would clash with this one, or `alloc`, for which
//! there is no allocator here. That needs no embedded target, so it runs wherever the tests do.

#![no_std]

extern crate twenty48_ai;
extern crate twenty48_core;
extern crate twenty48_handheld;

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
