//! The tables and columns that a copy or a backup from PostgreSQL takes, for each version of the schema.
//!
//! A migration that adds or drops a column must be recorded here. A test holds this list against the real schemas.

use self::Type::{Blob, Int, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    Int,
    Text,
    Blob,
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) name: &'static str,
    pub(super) stored_as: Type,
    /// The first and the last version of the schema that has it.
    versions: (i64, i64),
}

const fn column(name: &'static str, stored_as: Type) -> Column {
    Column { name, stored_as, versions: (1, i64::MAX) }
}

impl Column {
    const fn since(self, version: i64) -> Self {
        Self { versions: (version, self.versions.1), ..self }
    }

    const fn until(self, version: i64) -> Self {
        Self { versions: (self.versions.0, version), ..self }
    }
}

/// Each table comes after those that it refers to. `events` and `expiry` are left out, since only running
/// servers need their rows.
#[rustfmt::skip]
const TABLES: &[(&str, &[Column])] = &[
    ("players", &[
        column("key", Int), column("id", Blob), column("name", Text), column("folded_name", Text), column("bot", Int),
        column("games", Int), column("created_at", Int), column("banned_at", Int).since(5),
        column("name_locked", Int).since(5), column("look", Text).since(5), column("folded_look", Text).since(5),
    ]),
    ("banned_names", &[column("look", Text).since(5), column("folded_look", Text).since(5)]),
    ("tokens", &[
        column("id", Blob), column("sha256", Blob), column("player", Int), column("scope", Text),
        column("created_at", Int), column("kind", Text).since(7), column("name", Text).since(7),
        column("pairing", Blob).since(7),
    ]),
    ("pairings", &[
        column("sha256", Blob), column("player", Int), column("scope", Text), column("expires_at", Int),
        column("made_by", Blob), column("merged_by", Blob),
    ]),
    ("pairing_requests", &[
        column("sha256", Blob).since(8), column("token_sha256", Blob).since(8), column("expires_at", Int).since(8),
        column("confirmed", Int).since(8), column("player", Int).since(8),
    ]),
    ("games", &[
        column("key", Int), column("id", Blob), column("player", Int), column("mode", Text), column("status", Text),
        column("assisted", Int), column("seed", Blob), column("created_at", Int), column("finished_at", Int),
        column("listed_at", Int), column("revision", Int), column("board", Blob), column("score", Int),
        column("turn", Int), column("tail", Blob), column("moved_at", Int), column("assisted_by", Text).since(4),
        column("contest", Blob).since(6), column("deadline", Int).since(6), column("scored_at", Int).since(6),
        column("voided", Int).since(6),
    ]),
    ("moves", &[column("game", Int), column("first_turn", Int), column("packed", Blob)]),
    ("seeds", &[column("sha256", Blob), column("game", Int)]),
    ("ranks", &[
        column("player", Int), column("list", Int).until(1), column("list_name", Text).since(2),
        column("minus_score", Int), column("finished_at", Int), column("game", Int),
    ]),
    ("rank_counts", &[
        column("list", Int).until(1), column("list_name", Text).since(2), column("shift", Int), column("bucket", Int),
        column("players", Int),
    ]),
    ("tile_counts", &[
        column("player", Int).since(3), column("exponent", Int).since(3), column("games", Int).since(3),
        column("points", Int).since(3),
    ]),
    ("checks", &[
        column("game", Int).since(4), column("state", Text).since(4), column("turn", Int).since(4),
        column("engine", Text).since(4), column("agreed", Int).since(4), column("choices", Int).since(4),
        column("first_move", Int).since(4), column("last_move", Int).since(4),
    ]),
    ("contests", &[
        column("key", Int).since(6), column("id", Blob).since(6), column("code", Text).since(6),
        column("name", Text).since(6), column("host", Int).since(6), column("scoring", Text).since(6),
        column("games", Int).since(6), column("bots", Int).since(6), column("minutes", Int).since(6),
        column("created_at", Int).since(6), column("starts_at", Int).since(6), column("ends_at", Int).since(6),
        column("settled", Int).since(6),
    ]),
    ("entrants", &[
        column("key", Int).since(6), column("contest", Int).since(6), column("player", Int).since(6),
        column("name", Text).since(6), column("look", Text).since(6), column("folded_look", Text).since(6),
        column("name_locked", Int).since(6),
        column("removed", Int).since(6), column("tries", Int).since(6), column("assisted_games", Int).since(6),
        column("points", Int).since(6), column("scored_at", Int).since(6), column("best_game", Blob).since(6),
        column("best_score", Int).since(6), column("best_tile", Int).since(6), column("best_scored_at", Int).since(6),
    ]),
];

pub(super) struct Table {
    pub(super) name: &'static str,
    pub(super) columns: Vec<Column>,
}

/// The tables of one version of the schema, in an order in which they can be filled.
pub(super) fn of_schema(version: i64) -> Vec<Table> {
    let exists = |column: &Column| (column.versions.0..=column.versions.1).contains(&version);
    let tables =
        TABLES.iter().map(|&(name, all)| Table { name, columns: all.iter().copied().filter(exists).collect() });
    tables.filter(|table| !table.columns.is_empty()).collect()
}
