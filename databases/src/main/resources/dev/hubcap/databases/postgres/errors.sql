-- The error queue: transactions that this node refused.
CREATE TABLE IF NOT EXISTS hubcap.parked (
  scn bigint PRIMARY KEY,
  origin text NOT NULL,
  committed_at timestamptz NOT NULL,
  parked_at timestamptz NOT NULL DEFAULT now(),
  row_count bigint NOT NULL DEFAULT 0,
  tables text[] NOT NULL DEFAULT '{}',
  table_ids text[] NOT NULL DEFAULT '{}',
  message text NOT NULL,
  details text[] NOT NULL DEFAULT '{}',
  superseded text[] NOT NULL DEFAULT '{}', -- the ids of tables emptied or copied since
  halts boolean NOT NULL DEFAULT false, -- apply stands before it, and reads it from the topic again
  rows_retried_at bigint, -- set while only its events are left, to the SCN applied by then
  -- Apply carries out requests, since only its session can write without being captured. Those
  -- that share a group share a commit.
  request text CHECK (request IN ('retry', 'discard')),
  request_group bigint
);

CREATE TABLE IF NOT EXISTS hubcap.parked_part (
  scn bigint,
  part int,
  changes bytea NOT NULL,
  PRIMARY KEY (scn, part)
);
