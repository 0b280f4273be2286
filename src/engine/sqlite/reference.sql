-- The Python reference would make a table of this name, revoke a bond there and report success. It cannot write to a view.
CREATE VIEW IF NOT EXISTS bonds AS SELECT 'This is a store of libparabiont; use its own revoke.' AS advice;
