//! Tests of the database layer. `TWENTY48_TEST_POSTGRES` runs those that are not about SQLite on PostgreSQL.

mod schemas;
mod writes;
