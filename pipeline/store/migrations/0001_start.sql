-- Times are milliseconds since 1970. A state, step or outcome is JSON, in the shape of its type in pipeline/run.
-- This is SQLite's dialect, and postgres.go lists the few phrases that are replaced for PostgreSQL.

-- Servers disagree about the time, so they all ask the database.
CREATE VIEW clock AS SELECT CAST(unixepoch('subsec') * 1000 AS BIGINT) AS now;

CREATE TABLE repositories (
    repository TEXT PRIMARY KEY,
    first_seen BIGINT NOT NULL,
    -- The next sweep reads from swept_to, by the forge's clock. The last began at swept_at.
    swept_to   BIGINT NOT NULL,
    swept_at   BIGINT NOT NULL DEFAULT 0
);

-- The changes that sweeps have found, for as long as they list them again.
CREATE TABLE sightings (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    updated    BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL,
    -- Set once the issue has been read after the second of its change was over.
    settled    BOOLEAN NOT NULL,
    PRIMARY KEY (repository, number, updated)
);

CREATE TABLE deliveries (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    repository   TEXT NOT NULL,
    delivery     TEXT NOT NULL,
    event        TEXT NOT NULL,
    received_at  BIGINT NOT NULL,
    -- The issue, branch or commit that it was about, if any, and why it was or was not acted on.
    subject      TEXT NOT NULL,
    verdict      TEXT NOT NULL,
    -- The comment that the event created, as it was first written.
    comment      BIGINT,
    comment_body BLOB,
    body         BLOB NOT NULL
);
CREATE INDEX deliveries_by_age ON deliveries (received_at);
CREATE INDEX deliveries_by_comment ON deliveries (repository, comment) WHERE comment IS NOT NULL;

-- Anyone can send what is refused, so it is only counted.
CREATE TABLE refusals (
    forge     TEXT NOT NULL,
    verdict   TEXT NOT NULL,
    times     BIGINT NOT NULL,
    last_at   BIGINT NOT NULL,
    last_from TEXT NOT NULL,
    PRIMARY KEY (forge, verdict)
);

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
    -- Until then the sweep leaves the thread alone.
    due_at     BIGINT NOT NULL,
    PRIMARY KEY (repository, subject, number)
);
CREATE INDEX watches_by_thread ON watches (repository, number);

CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    ordinal    BIGINT NOT NULL,
    state      TEXT NOT NULL,
    -- The newest commit of the trunk that any server has fetched for the run.
    trunk_tip  TEXT NOT NULL,
    -- Null while the run is live, or can be taken up again.
    ended_at   BIGINT,
    -- These repeat the state, so that runs can be sorted and counted without reading it.
    phase      TEXT NOT NULL,
    since      BIGINT NOT NULL,
    UNIQUE (repository, number, ordinal)
);
CREATE INDEX runs_by_phase ON runs (phase, since, id);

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
CREATE INDEX steps_by_run ON steps (run);

-- What a step's agent or commands printed, in pieces, with secrets taken out.
CREATE TABLE logs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    step       BIGINT NOT NULL REFERENCES steps,
    -- When the try that printed it began.
    started_at BIGINT NOT NULL,
    piece      BLOB NOT NULL
);
CREATE INDEX logs_by_step ON logs (step, id);
CREATE INDEX logs_by_age ON logs (started_at);

CREATE TABLE briefs (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    step  BIGINT NOT NULL REFERENCES steps,
    -- It may quote any bytes of a repository, and PostgreSQL's text holds only UTF-8.
    brief BLOB NOT NULL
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
    -- When the work took its place in the queue.
    queued_at    BIGINT NOT NULL,
    -- Each claim raises the epoch, and only its holder may write.
    epoch        BIGINT NOT NULL DEFAULT 0,
    held         BOOLEAN NOT NULL DEFAULT FALSE,
    -- Nobody may claim the row before this time: it is held, or resting after a failure.
    closed_until BIGINT NOT NULL DEFAULT 0,
    -- The tries in a row that failed by a fault of their own, and by an outage.
    failures     BIGINT NOT NULL DEFAULT 0,
    outages      BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (repository, number, step)
);
CREATE INDEX leases_with_work ON leases (closed_until) WHERE wanted > done;

-- What webhooks showed of comments, labels and edits, as JSON of forge.Act. It outlasts the deliveries.
CREATE TABLE acts (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    act        TEXT NOT NULL
);
CREATE INDEX acts_by_thread ON acts (repository, number);

-- What each run has spent on each day, in UTC. It is written as replies arrive, so it also counts calls that never finish.
CREATE TABLE spend (
    repository TEXT NOT NULL,
    day        TEXT NOT NULL,
    run        TEXT NOT NULL,
    usd        DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (repository, day, run)
);
CREATE INDEX spend_by_run ON spend (run);
