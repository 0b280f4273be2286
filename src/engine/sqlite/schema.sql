-- A commit rewrites a page of each table, so small pages make it cheaper.
PRAGMA page_size = 2048;
PRAGMA application_id = 0x50424e54;  -- "PBNT"
PRAGMA user_version = 2;

CREATE TABLE history (seq INTEGER PRIMARY KEY, subject TEXT, hash TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX history_by_subject ON history (subject) WHERE subject IS NOT NULL;
CREATE TABLE state (subject TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE head (id INTEGER PRIMARY KEY CHECK (id = 1), seq INTEGER NOT NULL, hash TEXT NOT NULL);
CREATE TABLE objects (seq INTEGER PRIMARY KEY, padded BLOB NOT NULL);
CREATE TABLE refusals (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE refusals_dropped (id INTEGER PRIMARY KEY CHECK (id = 1), count INTEGER NOT NULL);

CREATE TRIGGER history_is_not_updated BEFORE UPDATE ON history
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER history_is_not_deleted BEFORE DELETE ON history
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;
CREATE TRIGGER refusals_are_not_updated BEFORE UPDATE ON refusals
BEGIN SELECT RAISE(ABORT, 'refusals are append-only'); END;
