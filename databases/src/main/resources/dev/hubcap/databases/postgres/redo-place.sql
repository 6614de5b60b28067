-- What `hubcap mine --redo --apply` keeps in its target. RedoDatabase.java has the format's number.
CREATE SCHEMA IF NOT EXISTS hubcap_redo;

CREATE TABLE hubcap_redo.place (
  job text PRIMARY KEY,
  format int NOT NULL,
  deployment text NOT NULL,
  journal text NOT NULL,
  filter text NOT NULL,
  scn bigint NOT NULL,
  tables text NOT NULL,
  applied_at timestamptz NOT NULL
);

CREATE TABLE hubcap_redo.mismatch (
  scn bigint NOT NULL,
  table_name text NOT NULL,
  columns text[] NOT NULL,
  expected text[],
  found text[],
  found_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON hubcap_redo.mismatch (found_at);
