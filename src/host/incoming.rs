//! A stream that is read on a thread of its own, so that waiting for a pipe can be given up.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::task::Poll;
use std::time::Duration;
use std::{iter, thread};

use super::encoding::read_error;
use crate::error::Result;

const PIECE: usize = 1 << 14;
/// How far the thread reads ahead.
const PIECES_AHEAD: usize = 16;
const WAIT: Duration = Duration::from_millis(10);

/// The bytes of a stream, in the pieces in which they arrive. Once this is dropped, its thread ends
/// with the next piece.
pub struct Incoming(Receiver<Result<Vec<u8>>>);

impl Incoming {
    /// Reads the stream that `open` gives, which may itself have to wait.
    pub fn new<R: Read>(open: impl FnOnce() -> Result<R> + Send + 'static) -> Result<Self> {
        // Without threads there are no pipes either, and the stream is in memory already.
        if cfg!(target_family = "wasm") {
            let (sender, receiver) = mpsc::channel();
            _ = pieces(open()).try_for_each(|piece| sender.send(piece));
            return Ok(Self(receiver));
        }
        let (sender, receiver) = mpsc::sync_channel(PIECES_AHEAD);
        thread::Builder::new()
            .spawn(move || _ = pieces(open()).try_for_each(|piece| sender.send(piece)))?;
        Ok(Self(receiver))
    }

    /// The next piece, `Pending` if none comes within a few milliseconds, or `None` at the end.
    pub fn next(&mut self) -> Option<Poll<Result<Vec<u8>>>> {
        match self.0.try_recv() {
            Ok(piece) => Some(Poll::Ready(piece)),
            Err(TryRecvError::Disconnected) => None,
            Err(TryRecvError::Empty) => match self.0.recv_timeout(WAIT) {
                Ok(piece) => Some(Poll::Ready(piece)),
                Err(RecvTimeoutError::Timeout) => Some(Poll::Pending),
                Err(RecvTimeoutError::Disconnected) => None,
            },
        }
    }
}

/// What each read of `stream` gives, up to its end or its first error.
fn pieces(stream: Result<impl Read>) -> impl Iterator<Item = Result<Vec<u8>>> {
    let mut open = Some(stream);
    let mut buffer = vec![0; PIECE];
    iter::from_fn(move || {
        let mut stream = match open.take()? {
            Ok(stream) => stream,
            Err(error) => return Some(Err(error)),
        };
        let length = match stream.read(&mut buffer) {
            Ok(0) => return None,
            Ok(length) => length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => 0,
            Err(error) => return Some(Err(read_error(error))),
        };
        open = Some(Ok(stream));
        Some(Ok(buffer[..length].to_vec()))
    })
}
