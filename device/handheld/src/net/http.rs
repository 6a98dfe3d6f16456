//! Reads an HTTP/1.1 reply into one buffer, however its bytes are split between reads. httparse does the parsing.

use core::time::Duration;

use embedded_io_async::Read;
use httparse::Status::{Complete, Partial};

/// A longer `Retry-After` is cut to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Reply<'b> {
    pub(crate) status: u16,
    pub(crate) retry_after: Option<Duration>,
    /// Empty if the body is too large for the buffer.
    pub(crate) body: &'b [u8],
}

pub(crate) enum ReplyError {
    /// The connection failed or closed before the reply was complete.
    Broken,
    NotHttp,
}

struct Head {
    bytes: usize,
    status: u16,
    retry_after: Option<Duration>,
    content_length: Option<usize>,
    is_chunked: bool,
}

enum Stop {
    Full,
    Failed(ReplyError),
}

pub(crate) async fn read_reply<'b>(connection: &mut impl Read, buffer: &'b mut [u8]) -> Result<Reply<'b>, ReplyError> {
    let mut reader = Reader { connection, buffer, filled: 0 };
    let head = match reader.head().await {
        Ok(head) => head,
        Err(Stop::Full) => return Err(ReplyError::NotHttp),
        Err(Stop::Failed(failure)) => return Err(failure),
    };
    let body_bytes = match reader.body(&head).await {
        Ok(bytes) => bytes,
        Err(Stop::Full) => 0,
        Err(Stop::Failed(failure)) => return Err(failure),
    };
    Ok(Reply { status: head.status, retry_after: head.retry_after, body: &buffer[..body_bytes] })
}

struct Reader<'a, T> {
    connection: &'a mut T,
    buffer: &'a mut [u8],
    filled: usize,
}

impl<T: Read> Reader<'_, T> {
    /// Reads more bytes. Returns false if the server has closed the connection.
    async fn read(&mut self) -> Result<bool, Stop> {
        if self.filled == self.buffer.len() {
            return Err(Stop::Full);
        }
        let bytes =
            self.connection.read(&mut self.buffer[self.filled..]).await.or(Err(Stop::Failed(ReplyError::Broken)))?;
        self.filled += bytes;
        Ok(bytes > 0)
    }

    async fn fill_to(&mut self, end: usize) -> Result<(), Stop> {
        while self.filled < end {
            if !self.read().await? {
                return Err(Stop::Failed(ReplyError::Broken));
            }
        }
        Ok(())
    }

    /// Removes headers or a chunk's framing, so that the body stays in one piece at the start of the buffer.
    fn remove(&mut self, start: usize, bytes: usize) {
        self.buffer.copy_within(start + bytes..self.filled, start);
        self.filled -= bytes;
    }

    async fn head(&mut self) -> Result<Head, Stop> {
        loop {
            match parse_head(&self.buffer[..self.filled]).map_err(Stop::Failed)? {
                None => self.fill_to(self.filled + 1).await?,
                Some(head) => {
                    self.remove(0, head.bytes);
                    if head.status >= 200 {
                        return Ok(head);
                    }
                }
            }
        }
    }

    /// Reads the body, and returns its length.
    async fn body(&mut self, head: &Head) -> Result<usize, Stop> {
        if head.is_chunked {
            self.chunks().await
        } else if let Some(bytes) = head.content_length {
            self.fill_to(bytes).await.map(|()| bytes)
        } else {
            while self.read().await? {}
            Ok(self.filled)
        }
    }

    async fn chunks(&mut self) -> Result<usize, Stop> {
        let mut end = 0;
        loop {
            match httparse::parse_chunk_size(&self.buffer[end..self.filled])
                .or(Err(Stop::Failed(ReplyError::NotHttp)))?
            {
                Partial => self.fill_to(self.filled + 1).await?,
                Complete((_, 0)) => return Ok(end),
                Complete((_, bytes)) if bytes > self.buffer.len() as u64 => return Err(Stop::Full),
                Complete((line_bytes, bytes)) => {
                    self.remove(end, line_bytes);
                    end += bytes as usize;
                    self.fill_to(end + "\r\n".len()).await?;
                    self.remove(end, "\r\n".len());
                }
            }
        }
    }
}

/// `None` while the head is incomplete.
fn parse_head(bytes: &[u8]) -> Result<Option<Head>, ReplyError> {
    let mut headers = [httparse::EMPTY_HEADER; 48];
    let mut reply = httparse::Response::new(&mut headers);
    let Complete(bytes) = reply.parse(bytes).or(Err(ReplyError::NotHttp))? else { return Ok(None) };
    let header = |name: &str| {
        let header = reply.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        str::from_utf8(header.value).ok().map(str::trim)
    };
    // The handheld has no calendar, so it ignores a `Retry-After` that is given as a date.
    let pause = header("retry-after").and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
    Ok(Some(Head {
        bytes,
        status: reply.code.ok_or(ReplyError::NotHttp)?,
        retry_after: pause.map(|pause| pause.min(LONGEST_PAUSE)),
        content_length: header("content-length").map(str::parse).transpose().or(Err(ReplyError::NotHttp))?,
        is_chunked: header("transfer-encoding").is_some_and(|coding| coding.eq_ignore_ascii_case("chunked")),
    }))
}
