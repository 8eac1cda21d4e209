-- What webhooks showed of comments, labels and edits, as JSON of forge.Act. It outlasts the deliveries.
CREATE TABLE acts (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    act        TEXT NOT NULL
);
CREATE INDEX acts_by_thread ON acts (repository, number);
