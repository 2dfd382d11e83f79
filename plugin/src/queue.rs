//! A bounded queue that the audio thread can fill without ever waiting.

use crossbeam::queue::ArrayQueue;

/// One writer, one reader. What does not fit is dropped.
pub struct Queue<T>(ArrayQueue<T>);

impl<T> Queue<T> {
    pub fn new(capacity: usize) -> Self {
        Self(ArrayQueue::new(capacity + 1))
    }

    /// crossbeam's `push` spins on a cell that the reader has claimed and not yet left. One cell stays spare, so
    /// the writer never reaches that one.
    pub fn push_with(&self, item: impl FnOnce() -> T) {
        if self.0.len() + 1 < self.0.capacity() {
            let _ = self.0.push(item());
        }
    }

    /// Takes what is waiting now, and no more: a fast bounce cannot hold the reader in this loop.
    pub fn drain(&self) -> impl Iterator<Item = T> {
        (0..self.0.len()).map_while(|_| self.0.pop())
    }
}
