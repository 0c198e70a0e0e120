-- From format 1, which is schema.sql, to format 2. A new store runs both.

-- The number of the address's line, 0 if it has none, or -1 if it had one until its page was gone.
ALTER TABLE webrain_addresses ADD COLUMN line BIGINT NOT NULL DEFAULT 0;
-- What lets a refresh ask whether the page has changed, as JSON, or empty.
ALTER TABLE webrain_addresses ADD COLUMN validators TEXT NOT NULL DEFAULT '';
-- 1 if it is not to be tried again after its next failure.
ALTER TABLE webrain_addresses ADD COLUMN last_try BIGINT NOT NULL DEFAULT 0;

-- Whether the host is up, as JSON.
ALTER TABLE webrain_hosts ADD COLUMN health TEXT NOT NULL DEFAULT '{}';

-- The page's headings and terms with their ids, as JSON.
ALTER TABLE webrain_results ADD COLUMN outline TEXT NOT NULL DEFAULT '[]';

-- Each worker keeps its own counts, so that no row is written by all of them.
CREATE TABLE webrain_workers (
    crawl BIGINT NOT NULL,
    worker BIGINT NOT NULL,
    heard BIGINT NOT NULL,
    ledger TEXT NOT NULL,
    PRIMARY KEY (crawl, worker)
) {by_key};

-- The workers of format 1 cannot go on.
UPDATE webrain_addresses SET state = 'queued' WHERE state = 'leased';
DELETE FROM webrain_leases;
UPDATE webrain_crawls SET running = 0;
