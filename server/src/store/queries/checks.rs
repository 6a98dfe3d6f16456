//! The writes that make a game assisted or clear it: the engine check's findings, and an operator's marks.

use jiff::Timestamp;
use twenty48_protocol::AssistedBy;
use uuid::Uuid;

use super::{check_queue::enqueue, games, ranks, stats, tallies};
use crate::{
    domain::{
        error::{Error, Result},
        event::Event,
        fair_play::{CheckState, Finding},
        game::Snapshot,
        stats::TileCounts,
    },
    store::db::{connection::Db, lock::Lock, store::Store, value::params},
};

impl Store {
    /// Saves what a pass found. Returns the game if this write is the one that made it assisted.
    pub(crate) async fn record_finding(&self, id: Uuid, finding: Finding) -> Result<Option<Snapshot>> {
        let (player, clock) = (self.game(id).await?.game.player, self.clock.clone());
        self.write([Lock::Player(player)], move |db| {
            Box::pin(async move {
                let mut snapshot = games::by_id(db, id).await?;
                // After a merge, the lock is the wrong player's. The game stays due, and has its pass again.
                if snapshot.game.player != player {
                    return Ok(None);
                }
                let key = snapshot.game.key;
                enqueue(db, &snapshot.game).await?;
                let sql = "UPDATE checks SET state = COALESCE($2, state), turn = $3 \
                           WHERE game = $1 AND state IN ('due', 'due_in_top')";
                let state = finding.resume_at.is_none().then_some(CheckState::Checked.word());
                if db.execute(sql, params![key, state, finding.resume_at.unwrap_or(0)]).await? == 0 {
                    return Ok(None);
                }
                if let Some(agreement) = &finding.agreement {
                    let sql = "UPDATE checks SET engine = $2, agreed = $3, choices = $4, first_move = $5, last_move = $6 \
                               WHERE game = $1";
                    let stretch = agreement.stretch.as_ref();
                    let (first, last) = stretch.map(|stretch| (stretch.first_move, stretch.last_move)).unzip();
                    let (name, agreed, choices) = (&*agreement.engine_name, agreement.agreed, agreement.choices);
                    db.execute(sql, params![key, name, agreed, choices, first, last]).await?;
                }
                if !finding.is_match() || snapshot.game.is_assisted() {
                    return Ok(None);
                }
                set_assisted_by(db, &mut snapshot, Some(AssistedBy::EngineMatch), clock.now()).await?;
                Ok(Some(snapshot))
            })
        })
        .await
    }

    /// An operator's judgement: makes a game assisted, or else clears it for good.
    pub(crate) async fn mark(&self, id: Uuid, assisted: bool) -> Result<Snapshot> {
        let clock = self.clock.clone();
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let mut snapshot = games::by_id(db, id).await?;
                let game = &snapshot.game;
                match (assisted, game.assisted_by) {
                    (true, Some(reason)) if reason != AssistedBy::EngineMatch => return Ok(snapshot),
                    (false, Some(reason)) if game.is_known_to_be_assisted() => return Err(cannot_clear(reason)),
                    _ => {}
                }
                let state = if assisted { CheckState::Checked } else { CheckState::Cleared };
                let sql = "INSERT INTO checks (game, state, turn) VALUES ($1, $2, 0) \
                           ON CONFLICT (game) DO UPDATE SET state = excluded.state";
                db.execute(sql, params![game.key, state.word()]).await?;
                if assisted || game.is_assisted() {
                    set_assisted_by(db, &mut snapshot, assisted.then_some(AssistedBy::Operator), clock.now()).await?;
                }
                Ok(snapshot)
            })
        })
        .await
    }
}

fn cannot_clear(reason: AssistedBy) -> Error {
    let fact = match reason {
        AssistedBy::Hint => "it took a hint",
        AssistedBy::Replay => "its own replay says that it was assisted",
        AssistedBy::Bot => "its player is a bot",
        _ => "it took a hint, or its replay says that it was assisted, or its player is a bot",
    };
    Error::Invalid(format!("this game cannot be cleared, because {fact}"))
}

/// Changes whether a game is assisted, with all that follows from that.
async fn set_assisted_by(db: &mut Db, snapshot: &mut Snapshot, by: Option<AssistedBy>, now: Timestamp) -> Result<()> {
    let (game, bot) = (&mut snapshot.game, snapshot.player.bot);
    stats::subtract(db, game.player, &TileCounts::of(game, bot)).await?;
    game.assisted_by = by;
    stats::add(db, game.player, &TileCounts::of(game, bot)).await?;
    // A plain move may have been saved since the game was read, so no column that one changes is written from the record.
    let sql = "UPDATE games SET assisted = $2, assisted_by = $3, revision = revision + 1 WHERE key = $1";
    db.execute(sql, params![game.key, game.is_assisted(), by.map(AssistedBy::name)]).await?;
    if game.is_counted() {
        tallies::recount(db, game).await?;
        ranks::rebuild(db, game.player, bot, now).await?;
    }
    db.events.push(Event::Game(game.key));
    Ok(())
}
