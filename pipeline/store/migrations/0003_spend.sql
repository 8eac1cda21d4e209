-- What each run has spent on each day, in UTC. It is written as replies arrive, so it also counts calls that never finish.
CREATE TABLE spend (
    repository TEXT NOT NULL,
    day        TEXT NOT NULL,
    run        TEXT NOT NULL,
    usd        DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (repository, day, run)
);
CREATE INDEX spend_by_run ON spend (run);
