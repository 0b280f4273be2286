-- An upgrade runs this again, and so does a restore, to bring back whatever has been dropped.
CREATE TABLE IF NOT EXISTS parabiont_format AS SELECT 2 AS version;
UPDATE parabiont_format SET version = 2;

-- Subjects are bytes, so that no collation has a say in their order.
CREATE TABLE IF NOT EXISTS history (seq bigint PRIMARY KEY, subject bytea, hash text NOT NULL, record text NOT NULL);
CREATE INDEX IF NOT EXISTS history_by_subject ON history (subject, seq) WHERE subject IS NOT NULL;
CREATE TABLE IF NOT EXISTS state (subject bytea PRIMARY KEY, record text NOT NULL);
CREATE TABLE IF NOT EXISTS head (id integer PRIMARY KEY, seq bigint NOT NULL, hash text NOT NULL);
CREATE TABLE IF NOT EXISTS objects (seq bigint PRIMARY KEY, object bytea NOT NULL) WITH (toast_tuple_target = 8160);
CREATE TABLE IF NOT EXISTS refusals (number bigint PRIMARY KEY, record text NOT NULL);
CREATE TABLE IF NOT EXISTS refusals_dropped (id integer PRIMARY KEY, count bigint NOT NULL);

CREATE OR REPLACE FUNCTION append_only() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN RAISE '% is append-only', TG_TABLE_NAME; END $$;
CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON history EXECUTE FUNCTION append_only();
CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON refusals EXECUTE FUNCTION append_only();
