//! SQLite's own checks of a file's pages, indexes and references, with each fault put down to its table.

use futures_util::TryStreamExt;

use super::{
    connection::Db,
    error::{DbError, Result},
    value::{Value, params},
};

/// One bad page can give a finding for every row, so only this many are shown for a table.
const FINDINGS_A_TABLE: usize = 3;

impl Db {
    /// One line for each fault. PostgreSQL is not asked.
    pub(crate) async fn file_faults(&mut self) -> Result<Vec<String>> {
        if self.is_postgres() {
            return Ok(Vec::new());
        }
        let of_file = self.findings("SELECT integrity_check AS finding FROM pragma_integrity_check", params![]).await?;
        let mut faults = if of_file.is_empty() { Vec::new() } else { self.table_faults().await? };
        // What is wrong with no table, such as the list of free pages, shows only in the check of the whole file.
        if faults.is_empty() {
            let sql = "SELECT DISTINCT 'a row of ' || \"table\" || ' refers to none of ' || parent AS finding \
                       FROM pragma_foreign_key_check";
            faults = [of_file, self.findings(sql, params![]).await?].concat();
        }
        Ok(faults.iter().map(|fault| format!("the file is damaged: {fault}")).collect())
    }

    /// Each table is checked alone, since a check ends at the first page that it cannot read.
    async fn table_faults(&mut self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for table in self.table_names().await? {
            let sql = "SELECT integrity_check AS finding FROM pragma_integrity_check($1)";
            for finding in self.findings(sql, params![&*table]).await?.iter().take(FINDINGS_A_TABLE) {
                let index = self.index_in(finding).await?.map(|index| format!(", index {index}")).unwrap_or_default();
                faults.push(format!("table {table}{index}: {finding}"));
            }
        }
        Ok(faults)
    }

    /// SQLite starts a finding about a page with `Tree`, and the number of the first page of its table or index.
    async fn index_in(&mut self, finding: &str) -> Result<Option<String>> {
        let root = finding.strip_prefix("Tree ").and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
        let sql = "SELECT name FROM sqlite_schema WHERE type = 'index' AND rootpage = $1";
        self.optional(sql, params![root]).await?.map(|row| row.get("name")).transpose()
    }

    /// The lines of a check's report. If the check itself fails, that is the last of them.
    async fn findings(&mut self, sql: &'static str, params: Vec<Value>) -> Result<Vec<String>> {
        let (mut rows, mut findings) = (self.stream(sql, params), Vec::new());
        loop {
            match rows.try_next().await {
                Ok(Some(row)) => {
                    let text: String = row.get("finding")?;
                    let lines = text.lines().filter(|line| *line != "ok" && !line.starts_with("***"));
                    findings.extend(lines.map(String::from));
                }
                Ok(None) => return Ok(findings),
                Err(DbError::Statement(cause)) => return Ok([findings, vec![cause]].concat()),
                Err(error) => return Err(error),
            }
        }
    }
}
