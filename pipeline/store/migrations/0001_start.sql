-- +goose Up
-- Times are milliseconds since 1970. A state, step or outcome is JSON, in the shape of its type in pipeline/run.

CREATE TABLE repositories (
    repository TEXT PRIMARY KEY,
    first_seen BIGINT NOT NULL,
    swept_to   BIGINT NOT NULL
);

CREATE TABLE deliveries (
    id           INTEGER PRIMARY KEY,
    repository   TEXT NOT NULL,
    delivery     TEXT NOT NULL,
    event        TEXT NOT NULL,
    received_at  BIGINT NOT NULL,
    body         BLOB NOT NULL,
    -- The comment that the event created, as it was first written.
    comment      BIGINT,
    comment_body TEXT
);
CREATE INDEX deliveries_by_age ON deliveries (received_at);
CREATE INDEX deliveries_by_comment ON deliveries (repository, comment);

CREATE TABLE threads (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    -- While hints is ahead of hints_read, the forge may hold news.
    hints      BIGINT NOT NULL DEFAULT 0,
    hints_read BIGINT NOT NULL DEFAULT 0,
    state      TEXT NOT NULL DEFAULT '{}',
    PRIMARY KEY (repository, number)
);

-- What else a thread wants to hear of: other issues, branches and commits.
CREATE TABLE watches (
    repository TEXT NOT NULL,
    subject    TEXT NOT NULL,
    number     BIGINT NOT NULL,
    PRIMARY KEY (repository, subject, number)
);
CREATE INDEX watches_by_thread ON watches (repository, number);

CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    ordinal    BIGINT NOT NULL,
    state      TEXT NOT NULL,
    UNIQUE (repository, number, ordinal)
);

CREATE TABLE steps (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    run     TEXT NOT NULL REFERENCES runs,
    key     TEXT NOT NULL,
    step    TEXT NOT NULL,
    -- A step is wanted, then finished, then taken into its run's state. Or it is dropped.
    status  TEXT NOT NULL CHECK (status IN ('wanted', 'finished', 'taken', 'dropped')),
    outcome TEXT
);
CREATE UNIQUE INDEX steps_in_hand ON steps (run, key) WHERE status IN ('wanted', 'finished');

CREATE TABLE briefs (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    step  BIGINT NOT NULL REFERENCES steps,
    brief TEXT NOT NULL
);
CREATE INDEX briefs_by_step ON briefs (step);

CREATE TABLE bundles (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    run    TEXT NOT NULL,
    tip    TEXT NOT NULL,
    -- Null if the trunk held the commit already.
    bundle BLOB,
    UNIQUE (run, tip)
);

-- One row for each thread (step 0) and each of its steps. There is work to do while wanted is ahead of done.
CREATE TABLE leases (
    repository   TEXT NOT NULL,
    number       BIGINT NOT NULL,
    step         BIGINT NOT NULL,
    priority     BIGINT NOT NULL,
    wanted       BIGINT NOT NULL DEFAULT 1,
    done         BIGINT NOT NULL DEFAULT 0,
    -- Each claim raises the epoch, and only its holder may write.
    epoch        BIGINT NOT NULL DEFAULT 0,
    -- Nobody may claim the row before this time: it is held, or resting after a failure.
    closed_until BIGINT NOT NULL DEFAULT 0,
    failures     BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (repository, number, step)
);
CREATE INDEX leases_with_work ON leases (closed_until) WHERE wanted > done;
