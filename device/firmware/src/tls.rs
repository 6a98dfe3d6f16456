//! Runs TLS's cryptography in a thread that gets the processor only while the game waits. The socket stays with the game.

use core::{cell::Cell, ffi::c_void, hint::black_box};

use embassy_sync::{blocking_mutex::raw::CriticalSectionRawMutex, signal::Signal};
use esp_hal::rng::Trng;
use esp_rtos::{CurrentThreadHandle, embassy::Executor};
use static_cell::{ConstStaticCell, StaticCell};
use twenty48_tls::{Buffers, Client, Engine, Order, Reply, Worker};

use crate::probe;

/// The radio's tasks have 2 and more.
const GAME_PRIORITY: usize = 1;
const TLS_PRIORITY: u32 = 0;

/// It comes out of the heap. Interrupts use the stack of whichever thread they interrupt.
const STACK_BYTES: usize = 30 * 1024;

/// The root that `TWENTY48_ROOT` names: its length in two bytes, its DER, and zeros. The slot is there in every image,
/// and the emulator's tests fill it.
static ROOT: [u8; 2048] = *include_bytes!(concat!(env!("OUT_DIR"), "/root"));

/// Each has the number of its step. A newer one takes the place of one that nobody waits for any longer.
static ORDER: Signal<CriticalSectionRawMutex, (u32, Order)> = Signal::new();
static REPLY: Signal<CriticalSectionRawMutex, (u32, Reply)> = Signal::new();

/// The game's end of the way to the thread.
pub struct Thread {
    steps: Cell<u32>,
}

impl Worker for Thread {
    async fn step(&self, order: Order) -> Reply {
        let step = self.steps.get().wrapping_add(1);
        self.steps.set(step);
        ORDER.signal((step, order));
        loop {
            let (answered, reply) = REPLY.wait().await;
            if answered == step {
                return reply;
            }
        }
    }
}

/// Starts the thread, and raises the calling one above it.
pub fn start() -> Client<Thread> {
    CurrentThreadHandle::get().set_priority(GAME_PRIORITY);
    #[expect(unsafe_code, reason = "esp-rtos has no safe way to start a thread")]
    // SAFETY: The only demands are on the parameter, which is null and never read.
    unsafe {
        esp_radio_rtos_driver::task_create(
            "tls",
            run_thread,
            core::ptr::null_mut(),
            TLS_PRIORITY,
            Some(0),
            STACK_BYTES,
        );
    }
    Client::new(Thread { steps: Cell::new(0) })
}

extern "C" fn run_thread(_: *mut c_void) {
    static EXECUTOR: StaticCell<Executor> = StaticCell::new();
    probe::start_thread(STACK_BYTES);
    EXECUTOR.init_with(Executor::new).run(|spawner| spawner.spawn(serve().expect("the task is spawned once")))
}

#[embassy_executor::task]
async fn serve() -> ! {
    static BUFFERS: ConstStaticCell<Buffers> = ConstStaticCell::new(Buffers::new());
    // The compiler must not know what the slot holds.
    let [low, high, root @ ..] = black_box(&ROOT);
    let root = &root[..u16::from_le_bytes([*low, *high]).into()];
    let random = |bytes: &mut [u8]| Trng::try_new().expect("the radio has started").read(bytes);
    let mut engine = Engine::new(BUFFERS.take(), root, random);
    loop {
        let (step, order) = ORDER.wait().await;
        REPLY.signal((step, engine.step(order)));
    }
}
