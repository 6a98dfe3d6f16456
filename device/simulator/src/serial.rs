//! The USB serial port, with a handle for the computer at its other end.

use std::{cell::RefCell, collections::VecDeque, convert::Infallible, future::poll_fn, rc::Rc, task::Poll};

/// A handle on both ends of the cable.
#[derive(Clone, Default)]
pub struct SerialPort(Rc<RefCell<Cable>>);

#[derive(Default)]
struct Cable {
    to_handheld: VecDeque<u8>,
    to_computer: Vec<u8>,
}

impl SerialPort {
    /// A port to which nothing has been sent.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sends bytes from the computer.
    pub fn send(&self, bytes: &[u8]) {
        self.0.borrow_mut().to_handheld.extend(bytes);
    }

    /// Takes the next byte that the computer has sent, as the handheld's UART does.
    pub fn take_sent(&self) -> Option<u8> {
        self.0.borrow_mut().to_handheld.pop_front()
    }

    /// Sends a byte from the handheld.
    pub fn reply(&self, byte: u8) {
        self.0.borrow_mut().to_computer.push(byte);
    }

    /// Takes what the handheld has sent.
    pub fn take_received(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.borrow_mut().to_computer)
    }
}

impl embedded_io_async::ErrorType for SerialPort {
    type Error = Infallible;
}

impl embedded_io_async::Read for SerialPort {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        // Bytes come only between the executor's steps, and each step polls, so this needs no waker.
        poll_fn(|_| match std::io::Read::read(&mut self.0.borrow_mut().to_handheld, buffer) {
            Ok(bytes @ 1..) => Poll::Ready(Ok(bytes)),
            _ => Poll::Pending,
        })
        .await
    }
}

impl embedded_io_async::Write for SerialPort {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.0.borrow_mut().to_computer.extend(bytes);
        Ok(bytes.len())
    }

    async fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
