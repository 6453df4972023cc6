//! Reading and filling a site's tables directly.

use sqlx::{AssertSqlSafe, Row};

use crate::Site;

/// Each row as its values, joined by spaces.
pub async fn rows(site: &Site, query: &str) -> Vec<String> {
    let rows = sqlx::raw_sql(AssertSqlSafe(query)).fetch_all(site.app.db().pool()).await.unwrap();
    let joined = |row: &sqlx::mysql::MySqlRow| {
        let values = (0..row.len()).map(|at| row.get_unchecked::<Option<&str>, _>(at).unwrap_or("-"));
        values.collect::<Vec<_>>().join(" ")
    };
    rows.iter().map(joined).collect()
}

/// SQL for a table `numbers`, whose column `n` counts from 1 to at most a million.
pub fn numbers(count: u32) -> String {
    format!(
        "(WITH RECURSIVE few (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM few WHERE n < 999)
          SELECT high.n * 1000 + low.n + 1 AS n FROM few AS high, few AS low
          WHERE high.n <= {count} DIV 1000 AND high.n * 1000 + low.n < {count}) AS numbers"
    )
}
