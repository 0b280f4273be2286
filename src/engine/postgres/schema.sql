-- An upgrade runs this again, and so does a restore, to bring back whatever has been dropped.
CREATE TABLE IF NOT EXISTS parabiont_format AS SELECT 2 AS version;
UPDATE parabiont_format SET version = 2;

-- Subjects are bytes, so that no collation has a say in their order.
CREATE TABLE IF NOT EXISTS history (seq bigint PRIMARY KEY, subject bytea, hash text NOT NULL, record text NOT NULL);
CREATE INDEX IF NOT EXISTS history_by_subject ON history (subject, seq) WHERE subject IS NOT NULL;
CREATE TABLE IF NOT EXISTS state (subject bytea PRIMARY KEY, record text NOT NULL);
-- Row 1 is where the history ends. Row 2, if any, holds the time of the last restore or move, in microseconds.
CREATE TABLE IF NOT EXISTS head (id integer PRIMARY KEY, seq bigint NOT NULL, hash text NOT NULL);
CREATE TABLE IF NOT EXISTS objects (seq bigint PRIMARY KEY, object bytea NOT NULL) WITH (toast_tuple_target = 8160);
CREATE TABLE IF NOT EXISTS refusals (number bigint PRIMARY KEY, record text NOT NULL);
CREATE TABLE IF NOT EXISTS refusals_dropped (id integer PRIMARY KEY, count bigint NOT NULL);

CREATE OR REPLACE FUNCTION append_only() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN RAISE '% is append-only', TG_TABLE_NAME; END $$;
CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON history EXECUTE FUNCTION append_only();
CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON refusals
WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION append_only();

-- The refusal log keeps its latest entries. This runs as the table's owner, so receivers need no right to delete.
CREATE OR REPLACE FUNCTION keep_latest() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ BEGIN
    EXECUTE format('DELETE FROM %1$s WHERE number <= (SELECT max(number) FROM %1$s) - 30000', TG_RELID::regclass);
    RETURN NULL;
END $$;
REVOKE ALL ON FUNCTION keep_latest() FROM PUBLIC;
-- An administrator may be running this for the owner.
DO $$ BEGIN
    EXECUTE format('ALTER FUNCTION keep_latest() OWNER TO %s',
                   (SELECT relowner::regrole FROM pg_class WHERE oid = 'refusals'::regclass));
END $$;
CREATE OR REPLACE TRIGGER keep_latest AFTER INSERT ON refusals EXECUTE FUNCTION keep_latest();
