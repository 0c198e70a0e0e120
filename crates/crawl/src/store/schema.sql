-- Format 1, on which upgrade.sql builds. Read by both SQLite and PostgreSQL. {by_key} and {as_is} are each one's storage hints.

CREATE TABLE webrain_format (version BIGINT NOT NULL);

-- Written only under the crawl's exclusive lock.
CREATE TABLE webrain_crawls (
    crawl BIGINT PRIMARY KEY,
    plan TEXT NOT NULL,
    ledger TEXT NOT NULL,
    output TEXT NOT NULL,
    running BIGINT NOT NULL
);

-- Every address that the crawl has met. The state is one of frontier::state, or the reason that it was skipped.
CREATE TABLE webrain_addresses (
    crawl BIGINT NOT NULL,
    key BIGINT NOT NULL,
    url TEXT NOT NULL,
    origin TEXT NOT NULL,
    kind TEXT NOT NULL,
    source BIGINT NOT NULL,
    state TEXT NOT NULL,
    depth BIGINT NOT NULL,
    hops BIGINT NOT NULL,
    rank BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    PRIMARY KEY (key, crawl)
) {by_key};
CREATE INDEX webrain_queue ON webrain_addresses (crawl, origin, rank, serial) WHERE state = 'queued';
CREATE INDEX webrain_deferred ON webrain_addresses (crawl, serial) WHERE state = 'deferred';
CREATE INDEX webrain_nearer ON webrain_addresses (crawl, depth) WHERE state = 'nearer';

-- Whoever changes a host's addresses or leases holds the lock on its row.
CREATE TABLE webrain_hosts (
    crawl BIGINT NOT NULL,
    origin TEXT NOT NULL,
    -- 1 while it may have queued addresses.
    waiting BIGINT NOT NULL,
    due BIGINT NOT NULL,
    throttle TEXT NOT NULL,
    -- When its robots.txt was read, or 0.
    read_at BIGINT NOT NULL,
    -- How often that has failed.
    attempts BIGINT NOT NULL,
    -- Why it is left alone, or empty.
    closed TEXT NOT NULL,
    PRIMARY KEY (origin, crawl)
) {by_key};
CREATE INDEX webrain_turns ON webrain_hosts (crawl, due) WHERE waiting = 1 AND closed = '';

-- One for each open request, for as long as its worker is heard from. Worker 0 holds the addresses that wait to be
-- tried again, until `expires`.
CREATE TABLE webrain_leases (
    crawl BIGINT NOT NULL,
    key BIGINT NOT NULL,
    origin TEXT NOT NULL,
    depth BIGINT NOT NULL,
    worker BIGINT NOT NULL,
    since BIGINT NOT NULL,
    expires BIGINT NOT NULL,
    PRIMARY KEY (crawl, key)
) {by_key};

-- The output, one JSON line a row. Each worker numbers its lines in a range of its own.
CREATE TABLE webrain_results (crawl BIGINT NOT NULL, number BIGINT NOT NULL, line TEXT NOT NULL, PRIMARY KEY (crawl, number));
{as_is}

-- Texts by key: a page's links, a redirect's target, a host's robots.txt, a warning.
CREATE TABLE webrain_notes (crawl BIGINT NOT NULL, kind TEXT NOT NULL, key BIGINT NOT NULL, note TEXT NOT NULL, PRIMARY KEY (crawl, kind, key));

-- How often a final address or a content has been seen.
CREATE TABLE webrain_marks (crawl BIGINT NOT NULL, key BIGINT NOT NULL, seen BIGINT NOT NULL, PRIMARY KEY (key, crawl)) {by_key};
