//! Bringing the lines of a format 1 store up to date. Its tables are changed by `upgrade.sql`.

use super::{Database, values};
use crate::report::{Change, Record};
use crate::{Error, address, to_json};

const LINES_AT_ONCE: i64 = 64;

/// Gives each line its hash, and each address the number of its line.
pub(super) fn upgrade_lines(db: &mut dyn Database) -> Result<(), Error> {
    for crawl in db.run("SELECT crawl, ledger FROM webrain_crawls", values![])? {
        let (id, mut ledger) = (crawl.int(0), crawl.json::<serde_json::Value>(1)?);
        let mut last = 0;
        loop {
            let sql =
                "SELECT number, line FROM webrain_results WHERE crawl = $1 AND number > $2 ORDER BY number LIMIT $3";
            let rows = db.run(sql, values![id, last, LINES_AT_ONCE])?;
            if rows.is_empty() {
                break;
            }
            for row in rows {
                last = row.int(0);
                upgrade_line(db, id, last, row.json(1)?)?;
            }
        }
        ledger["counts"]["new"] = last.into();
        db.run("UPDATE webrain_crawls SET ledger = $2 WHERE crawl = $1", values![id, ledger.to_string()])?;
    }
    Ok(())
}

fn upgrade_line(db: &mut dyn Database, crawl: i64, number: i64, mut record: Record) -> Result<(), Error> {
    record.hash = record.content.as_deref().and_then(Record::hash_of);
    record.change = Some(Change::New);
    let sql = "UPDATE webrain_results SET line = $3 WHERE crawl = $1 AND number = $2";
    db.run(sql, values![crawl, number, to_json(&record)])?;

    let url = record.url.parse().map_err(|error| Error::Damaged(format!("{error}")))?;
    let may_pass = record.challenge.is_none() && matches!(record.status, None | Some(408 | 429 | 500..));
    // A page that moved on in the browser has no address of its own yet. Its links are as untrusted as any.
    let sql = "INSERT INTO webrain_addresses VALUES ($1, $2, $3, $4, 'page', 2, $5, $6, 0, $6, 0, 0, $7, '', 0) \
               ON CONFLICT (key, crawl) DO UPDATE SET state = excluded.state, line = excluded.line, attempts = 0";
    let (key, origin) = (address::key("page", &url), address::origin(&url));
    let state = if may_pass { "failed" } else { "done" };
    db.run(sql, values![crawl, key, url.as_str(), &*origin, state, record.depth, number])?;

    if let (Some(hash), None) = (&record.hash, &record.error) {
        let sql = "INSERT INTO webrain_marks VALUES ($1, $2, 1) ON CONFLICT (key, crawl) DO NOTHING";
        db.run(sql, values![crawl, address::content_key(&url, hash)])?;
        // So that a host that is down at the first refresh is known to have been up.
        let sql = "UPDATE webrain_hosts SET health = $3 WHERE crawl = $1 AND origin = $2 AND health = '{}'";
        db.run(sql, values![crawl, origin, serde_json::json!({ "witness": url }).to_string()])?;
    }
    Ok(())
}
