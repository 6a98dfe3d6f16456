//! Why a load cannot start, or why one of its requests failed.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Client(#[from] twenty48_client::Error),
    #[error("the socket failed: {0}")]
    Socket(String),
    #[error("the server refused: {detail}")]
    Refused { status: u16, detail: String },
    #[error("load needs an http:// address, so that it measures the server and not a proxy's TLS")]
    NotPlainHttp,
    #[error("the server is limiting this address; start it with --no-rate-limits")]
    RateLimited,
    #[error("the run was stopped before its end")]
    Stopped,
}
