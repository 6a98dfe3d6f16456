//! The server's log, on standard error.

use std::io::{self, IsTerminal};

use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{Layer, filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Options {
    /// How log lines are written
    #[arg(long, env = "TWENTY48_LOG_FORMAT", value_name = "FORMAT", default_value = "text", ignore_case = true)]
    log_format: Format,
    /// error, warn, info, or debug, which adds a line for every read, move and hint over HTTP
    #[arg(long, env = "TWENTY48_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
}

impl Options {
    /// Starts logging. Dropping the guard flushes the last lines.
    pub fn start(&self) -> WorkerGuard {
        // A Windows console shows colour codes as text unless it is told to interpret them, which this stream does.
        let stderr = anstream::AutoStream::always(io::stderr());
        // If nothing reads the log, lines are dropped, and play does not wait for them.
        let (writer, guard) = NonBlockingBuilder::default().buffered_lines_limit(4096).finish(stderr);
        let lines = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false);
        let lines = match self.log_format {
            Format::Text => {
                lines.with_ansi(io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none()).boxed()
            }
            Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        // Libraries log whole messages and statements at their lower levels, and those may hold tokens.
        let targets = Targets::new().with_target("twenty48", self.log_level).with_default(LevelFilter::ERROR);
        tracing_subscriber::registry().with(lines).with(targets).init();
        guard
    }
}
