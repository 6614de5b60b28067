-- Sequences that give each node its own values. The steps of a sequence are dealt out in turn to
-- max_nodes lanes: the hub has lane 0, and a spoke its tag bit plus one. See SequencesIT.

CREATE TABLE IF NOT EXISTS hubcap.sequence_rule (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  max_nodes int NOT NULL DEFAULT 64,
  exclude_sequences text[] NOT NULL DEFAULT '{}'
);
INSERT INTO hubcap.sequence_rule DEFAULT VALUES ON CONFLICT DO NOTHING;

-- Strided sequences, with the increment and start that the user gave. Other nodes are told those.
CREATE TABLE IF NOT EXISTS hubcap.sequence (
  seqid oid PRIMARY KEY,
  step bigint NOT NULL,
  start bigint NOT NULL,
  lanes int NOT NULL
);

CREATE OR REPLACE VIEW hubcap.sequence_column AS
@SEQUENCE_COLUMNS@;

CREATE OR REPLACE FUNCTION hubcap.is_selected_sequence(seq oid) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
  SELECT EXISTS (
    SELECT FROM hubcap.node, hubcap.sequence_rule, LATERAL (@SELECTED_SEQUENCES@) selected WHERE selected.oid = seq)
$$;

-- The first value from this one on that is in this node's lane. A value's lane does not depend on
-- where its sequence starts, so nodes need to agree only on the step and the number of lanes.
CREATE OR REPLACE FUNCTION hubcap.in_lane(value numeric, step numeric, lanes int) RETURNS numeric
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT value + step * mod(coalesce(tag_bit + 1, 0) - div(mod(mod(sign(step) * value - 1, round) + round, round), abs(step)) + lanes, lanes)
  FROM hubcap.node, (SELECT abs(step) * lanes AS round) r
$$;

-- A sequence as if it were not strided, which is to have one lane. No value from next_free on has been given.
CREATE OR REPLACE FUNCTION hubcap.sequence_state(
  seq oid, OUT step bigint, OUT start bigint, OUT lanes int, OUT next_free numeric, OUT astray boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  latest bigint;
  given boolean;
BEGIN
  SELECT coalesce(s.step, seqincrement), coalesce(s.start, seqstart), coalesce(s.lanes, 1) INTO STRICT step, start, lanes
  FROM pg_sequence LEFT JOIN hubcap.sequence s ON seqid = seqrelid WHERE seqrelid = seq;
  EXECUTE format('SELECT last_value, is_called FROM %s', seq::regclass) INTO latest, given;
  astray := lanes > 1 AND hubcap.in_lane(latest, step, lanes) <> latest;
  next_free := CASE WHEN given THEN latest::numeric + step WHEN latest = hubcap.in_lane(start, step, lanes) THEN start ELSE latest END;
END $$;

-- Makes nextval wait until this transaction ends, and voids the values that sessions have cached.
CREATE OR REPLACE FUNCTION hubcap.lock_sequence(seq oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  EXECUTE format('ALTER SEQUENCE %s CACHE %s', seq::regclass, (SELECT seqcache FROM pg_sequence WHERE seqrelid = seq));
END $$;

-- Goes on in this node's lane, beyond what it has given and not before at_least. The start moves
-- into the lane as well, since TRUNCATE ... RESTART IDENTITY goes back there and fires no event trigger.
CREATE OR REPLACE FUNCTION hubcap.place(seq oid, new_step bigint, new_start bigint, new_lanes int, at_least numeric) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  given numeric;
BEGIN
  PERFORM hubcap.lock_sequence(seq);
  given := (hubcap.sequence_state(seq)).next_free;
  EXECUTE format('ALTER SEQUENCE %s INCREMENT %s START %s RESTART %s', seq::regclass, new_step * new_lanes,
    hubcap.in_lane(new_start, new_step, new_lanes),
    hubcap.in_lane(CASE WHEN new_step > 0 THEN greatest(given, at_least) ELSE least(given, at_least) END, new_step, new_lanes));
  DELETE FROM hubcap.sequence WHERE seqid = seq;
  INSERT INTO hubcap.sequence SELECT seq, new_step, new_start, new_lanes WHERE new_lanes > 1;
END $$;

-- Returns whether the sequence was selected and not strided yet.
CREATE OR REPLACE FUNCTION hubcap.start_striding(seq oid) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  fault record;
BEGIN
  IF EXISTS (SELECT FROM hubcap.sequence WHERE seqid = seq) OR NOT hubcap.is_selected_sequence(seq) THEN
    RETURN false;
  END IF;
  SELECT what, mend INTO fault
  FROM pg_sequence, (SELECT step, next_free, max_nodes AS lanes FROM hubcap.sequence_state(seq), hubcap.sequence_rule) wanted,
    LATERAL (@SEQUENCE_FAULT@) faults
  WHERE seqrelid = seq;
  IF FOUND THEN
    RAISE EXCEPTION 'Hubcap cannot give each node its own values: %', fault.what
      USING ERRCODE = 'feature_not_supported', HINT = fault.mend;
  END IF;
  PERFORM hubcap.place(seq, seqincrement, seqstart, max_nodes, NULL) FROM pg_sequence, hubcap.sequence_rule WHERE seqrelid = seq;
  RETURN true;
END $$;

-- After DDL, puts a strided sequence back in its lane, or refuses what would take the lanes apart.
CREATE OR REPLACE FUNCTION hubcap.keep_striding(seq oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  was hubcap.sequence := (SELECT s FROM hubcap.sequence s WHERE seqid = seq);
  altered pg_sequence := (SELECT s FROM pg_sequence s WHERE seqrelid = seq);
  restarts_elsewhere boolean := altered.seqstart <> hubcap.in_lane(was.start, was.step, was.lanes);
BEGIN
  IF altered.seqcycle OR altered.seqincrement NOT IN (was.step, was.step * was.lanes) THEN
    RAISE EXCEPTION 'sequence % gives each node its own values, which % would mix up', seq::regclass,
      CASE WHEN altered.seqcycle THEN 'CYCLE' ELSE 'another increment' END USING ERRCODE = 'feature_not_supported',
      HINT = 'Stop its use, name it in sequences.exclude and run hubcap init. Alter it on the hub, take it out of the list, and run hubcap init again.';
  END IF;
  IF restarts_elsewhere OR altered.seqincrement = was.step OR (hubcap.sequence_state(seq)).astray THEN
    PERFORM hubcap.place(seq, was.step, CASE WHEN restarts_elsewhere THEN altered.seqstart ELSE was.start END, was.lanes, NULL);
  END IF;
END $$;

-- LIKE ... INCLUDING IDENTITY copies a strided sequence's options, which must not be strided twice.
CREATE OR REPLACE FUNCTION hubcap.undo_copied_stride(seq oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  model hubcap.sequence;
BEGIN
  SELECT s.* INTO model FROM hubcap.sequence s JOIN pg_sequence original ON original.seqrelid = seqid
  JOIN pg_sequence copy USING (seqincrement, seqstart, seqmin, seqmax, seqcache)
  WHERE copy.seqrelid = seq AND (
    SELECT count(*) FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid IN (seq, seqid) AND deptype = 'i') = 2
  ORDER BY seqid LIMIT 1;
  IF FOUND THEN
    EXECUTE format('ALTER SEQUENCE %s INCREMENT %s START %s RESTART', seq::regclass, model.step, model.start);
  END IF;
END $$;

-- A column can own a sequence only if both belong to one role. So a sequence that has just become a
-- superuser's passes to the replication user as a table does, unless it is named after one that stays.
CREATE OR REPLACE FUNCTION hubcap.take_over_sequence(seq oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  replicator name := (SELECT replication_user FROM hubcap.node);
  entry pg_class := (SELECT c FROM pg_class c WHERE oid = seq);
BEGIN
  IF pg_has_role(replicator, entry.relowner, 'USAGE') OR NOT (SELECT rolsuper FROM pg_roles WHERE oid = entry.relowner) THEN
    RETURN;
  END IF;
  IF hubcap.is_selected_sequence(seq)
    AND NOT EXISTS (SELECT FROM hubcap.sequence_column WHERE seqid = seq AND owned)
    AND NOT EXISTS (SELECT FROM hubcap.known_object WHERE classid = 'pg_class'::regclass AND objid = seq AND state ->> 'owner' = entry.relowner::text)
    AND entry.relowner IS DISTINCT FROM (
      SELECT relowner FROM pg_class WHERE relnamespace = entry.relnamespace AND relkind IN ('r', 'p') AND starts_with(entry.relname, relname || '_')
      ORDER BY length(relname) DESC LIMIT 1)
  THEN
    EXECUTE format('ALTER SEQUENCE %s OWNER TO %I', seq::regclass, replicator);
    RAISE NOTICE 'sequence % now belongs to %, so that Hubcap can replicate it', seq::regclass, quote_ident(replicator);
  END IF;
END $$;

-- The event trigger's part. It keeps the lanes, and objects-watch.sql tells other nodes.
CREATE OR REPLACE FUNCTION hubcap.note_sequences(command text, touched oid[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  seq oid;
BEGIN
  PERFORM hubcap.take_over_sequence(seqrelid) FROM pg_sequence WHERE seqrelid = ANY (touched);
  FOR seq IN
    SELECT seqrelid FROM pg_sequence WHERE seqrelid = ANY (touched)
    UNION SELECT seqid FROM hubcap.sequence_column WHERE relid = ANY (touched)
  LOOP
    IF EXISTS (SELECT FROM hubcap.sequence WHERE seqid = seq) THEN
      PERFORM hubcap.keep_striding(seq);
      CONTINUE;
    END IF;
    IF command IN ('CREATE TABLE', 'CREATE SCHEMA') AND NOT hubcap.is_applying() THEN
      PERFORM hubcap.undo_copied_stride(seq);
    END IF;
    PERFORM hubcap.start_striding(seq);
  END LOOP;
END $$;

-- How far each sequence has come that is new to a table. ADD COLUMN fills the rows from it before
-- it is strided, so those values are in every node's lane.
CREATE OR REPLACE FUNCTION hubcap.positions(rel oid, before jsonb) RETURNS jsonb
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(jsonb_object_agg(name, (hubcap.sequence_state(seqid)).next_free), '{}')
  FROM (SELECT DISTINCT seqid, seqid::regclass::text AS name FROM hubcap.sequence_column WHERE relid = rel) used
  WHERE before IS NULL OR NOT (before -> 'columns' @> jsonb_build_array(jsonb_build_object('sequence', name))
                               OR before -> 'requires' @> jsonb_build_array(jsonb_build_object('name', name)))
$$;

-- The functions below are for init and apply. They act with the definer's rights, since a plain
-- sequence can belong to any role.

CREATE OR REPLACE FUNCTION hubcap.begin_altering(seq oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT (EXISTS (SELECT FROM hubcap.sequence WHERE seqid = seq) OR hubcap.is_selected_sequence(seq)
          OR EXISTS (SELECT FROM pg_class WHERE oid = seq AND pg_has_role(session_user, relowner, 'USAGE'))) THEN
    RAISE EXCEPTION 'sequence % is not selected for replication, and belongs to another role', seq::regclass
      USING ERRCODE = 'insufficient_privilege';
  END IF;
  PERFORM hubcap.begin_own_ddl();
END $$;

-- Stops the sequence until the transaction ends, and returns its next_free.
CREATE OR REPLACE FUNCTION hubcap.hold_sequence(seq oid) RETURNS numeric
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM hubcap.begin_altering(seq);
  PERFORM hubcap.lock_sequence(seq);
  PERFORM hubcap.end_own_ddl();
  RETURN (hubcap.sequence_state(seq)).next_free;
END $$;

CREATE OR REPLACE FUNCTION hubcap.stride(seq oid, step bigint, start bigint, lanes int, at_least numeric) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp @TEXT_SETTINGS@ AS $$
BEGIN
  PERFORM hubcap.begin_altering(seq);
  PERFORM hubcap.place(seq, step, start, lanes, at_least);
  PERFORM hubcap.record_table(relid) FROM hubcap.replicated JOIN hubcap.sequence_column USING (relid) WHERE seqid = seq AND owned;
  PERFORM hubcap.end_own_ddl();
END $$;

-- Strides a sequence that has come from another node, and skips the values given there.
CREATE OR REPLACE FUNCTION hubcap.follow(seq oid, at_least numeric) RETURNS void
LANGUAGE plpgsql STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM hubcap.begin_altering(seq);
  PERFORM hubcap.start_striding(seq);
  -- One that is not strided may be spent, or about to cycle.
  PERFORM hubcap.place(seq, step, start, lanes, least(greatest(at_least, seqmin), seqmax))
  FROM hubcap.sequence_state(seq), pg_sequence WHERE seqrelid = seq AND sign(at_least - next_free) = sign(step::numeric);
  PERFORM hubcap.end_own_ddl();
END $$;
