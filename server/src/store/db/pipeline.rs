//! Sends the statements of many compound writes to PostgreSQL together.
//!
//! The writes of a batch run side by side. When each has come to a statement whose result it needs, all those
//! statements go in one message. So a batch takes as many round trips as its longest write, however many it holds.
//!
//! sqlx can send several statements at once only as text, so their parameters are written into them.

use std::{fmt::Write, future::poll_fn, pin::pin, sync::Arc, task::Poll};

use futures_util::TryStreamExt;
use parking_lot::Mutex;
use sqlx::{AssertSqlSafe, Either, Executor, postgres::PgRow};
use tokio::{sync::oneshot, task::coop};

use super::{
    error::{DbError, Result},
    pool::Lent,
    value::Value,
};
use crate::domain::secrets::hex;

/// What one statement gave.
pub(super) struct Output {
    pub(super) rows: Vec<PgRow>,
    pub(super) rows_changed: u64,
}

/// Its clones all add to the same message.
#[derive(Clone, Default)]
pub(super) struct Pipeline(Arc<Mutex<Message>>);

#[derive(Default)]
struct Message {
    sql: String,
    /// There is one for each statement.
    replies: Vec<Option<oneshot::Sender<Output>>>,
}

impl Pipeline {
    /// Adds one statement, which goes with the next one whose result is needed.
    pub(super) fn send(&self, sql: &str, params: &[Value]) -> Result<()> {
        self.add(sql, params, None)
    }

    /// Adds one statement and waits for its result, which comes only inside [`Self::run`].
    pub(super) async fn ask(&self, sql: &str, params: &[Value]) -> Result<Output> {
        let (reply, output) = oneshot::channel();
        self.add(sql, params, Some(reply))?;
        output.await.map_err(|_| DbError::Bug(format!("this statement got no result: {sql}")))
    }

    fn add(&self, sql: &str, params: &[Value], reply: Option<oneshot::Sender<Output>>) -> Result<()> {
        let sql = with_literals(sql, params)?;
        let mut message = self.0.lock();
        message.sql.extend([&sql, ";"]);
        message.replies.push(reply);
        Ok(())
    }

    /// Runs `work`, and sends a message whenever it cannot go on without results. If a statement fails, PostgreSQL
    /// skips the rest, and `work` is dropped.
    pub(super) async fn run<T>(&self, connection: &mut Lent, work: impl Future<Output = T>) -> Result<T> {
        // tokio would otherwise interrupt a large batch before all of its writes had added their statements.
        let mut work = pin!(coop::unconstrained(work));
        loop {
            let step = poll_fn(|context| match work.as_mut().poll(context) {
                Poll::Pending if self.0.lock().replies.iter().any(Option::is_some) => Poll::Ready(None),
                poll => poll.map(Some),
            });
            if let Some(outcome) = step.await {
                return Ok(outcome);
            }
            let message = std::mem::take(&mut *self.0.lock());
            exchange(connection, message).await?;
        }
    }
}

async fn exchange(lent: &mut Lent, Message { sql, replies }: Message) -> Result<()> {
    let (connection, deadline) = lent.parts();
    let results = connection.fetch_many(sqlx::raw_sql(AssertSqlSafe(sql))).try_collect::<Vec<_>>();
    let (mut replies, mut rows) = (replies.into_iter(), Vec::new());
    for result in deadline.wait(results).await? {
        match result {
            Either::Right(row) => rows.push(row),
            Either::Left(end) => {
                let output = Output { rows: std::mem::take(&mut rows), rows_changed: end.rows_affected() };
                let reply = replies.next().ok_or_else(|| DbError::Bug("one statement was really several".into()))?;
                drop(reply.map(|reply| reply.send(output)));
            }
        }
    }
    Ok(())
}

/// Replaces each `$n` with its value. No query has a `$` for any other purpose.
fn with_literals(sql: &str, params: &[Value]) -> Result<String> {
    let mut parts = sql.split('$');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (number, rest) = part.split_at(part.find(|c: char| !c.is_ascii_digit()).unwrap_or(part.len()));
        let value = number.parse::<usize>().ok().and_then(|number| params.get(number.checked_sub(1)?));
        let value = value.ok_or_else(|| DbError::Bug(format!("a parameter has no value in: {sql}")))?;
        filled.extend([&literal(value), rest]);
    }
    Ok(filled)
}

/// In text, every ASCII character but a letter or a digit is written as its code, so nothing can end the literal.
fn literal(value: &Value) -> String {
    match value {
        Value::Int(None) => "NULL::int8".into(),
        Value::Text(None) => "NULL::text".into(),
        Value::Blob(None) => "NULL::bytea".into(),
        Value::Int(Some(number)) => format!("'{number}'::int8"),
        Value::Blob(Some(bytes)) => format!(r"E'\\x{}'::bytea", hex(bytes)),
        Value::Text(Some(text)) => {
            let mut escaped = String::new();
            for character in text.chars() {
                let is_plain = character.is_ascii_alphanumeric() || !character.is_ascii();
                if is_plain { escaped.write_char(character) } else { write!(escaped, r"\x{:02x}", character as u8) }
                    .expect("a String takes any text");
            }
            format!("E'{escaped}'::text")
        }
    }
}
