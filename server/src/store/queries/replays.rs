//! Reading a game for those who look at its replay.

use uuid::Uuid;

use super::games::by_id;
use crate::{
    domain::{error::Result, game::GameRecord},
    store::db::{backend::ReadClass::Browse, store::Store},
};

impl Store {
    /// Like [`Store::game`], but a crowd that asks for this holds up no token check and no move.
    pub(crate) async fn game_to_view(&self, id: Uuid) -> Result<GameRecord> {
        let game = by_id(&mut self.read(Browse).await?, id).await?.game;
        if game.is_overdue(self.clock.now()) { Ok(self.game(id).await?.game) } else { Ok(game) }
    }
}
