-- Turns the difference between a table's descriptions into steps. DefinitionStep.java is the other
-- side of that format. Call these between begin_own_ddl and end_own_ddl.

-- Refuses a table that capture or apply could not handle, whether or not the DDL is tagged.
CREATE OR REPLACE FUNCTION hubcap.require_fit(rel oid, is_new boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  replicator name := (SELECT replication_user FROM hubcap.node);
  entry pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
  computed name := (SELECT attname FROM pg_attribute WHERE attrelid = rel AND attgenerated = 'v' LIMIT 1);
BEGIN
  -- It is part of a full replica identity and cannot be published, so every update would fail.
  IF computed IS NOT NULL THEN
    RAISE EXCEPTION 'Hubcap cannot replicate the virtual generated column % of table %',
      quote_ident(computed), rel::regclass USING ERRCODE = 'feature_not_supported',
      HINT = 'Declare it STORED, or name the table in replicate.exclude.';
  END IF;
  IF NOT is_new AND (entry.relreplident <> 'f' OR entry.relpersistence <> 'p') THEN
    RAISE EXCEPTION 'Hubcap needs table % logged and with REPLICA IDENTITY FULL', rel::regclass
      USING ERRCODE = 'feature_not_supported',
      HINT = 'To stop replicating it, name it in replicate.exclude and run hubcap init.';
  END IF;
  IF NOT pg_has_role(replicator, entry.relowner, 'USAGE') THEN
    IF NOT (SELECT rolsuper FROM pg_roles WHERE oid = entry.relowner) THEN
      RAISE EXCEPTION 'Hubcap''s user % lacks the rights of %, the owner of table %',
        quote_ident(replicator), entry.relowner::regrole, rel::regclass
        USING ERRCODE = 'insufficient_privilege',
        HINT = format('First run: GRANT %s TO %I', entry.relowner::regrole, replicator);
    END IF;
    -- A superuser loses nothing by this, whereas its rights would make the replication user one.
    EXECUTE format('ALTER TABLE %s OWNER TO %I', rel::regclass, replicator);
    RAISE NOTICE 'table % now belongs to %, so that Hubcap can replicate it', rel::regclass, quote_ident(replicator);
  END IF;
  IF NOT (has_schema_privilege(replicator, entry.relnamespace, 'USAGE')
          AND has_schema_privilege(replicator, entry.relnamespace, 'CREATE')) THEN
    EXECUTE format('GRANT USAGE, CREATE ON SCHEMA %s TO %I', entry.relnamespace::regnamespace, replicator);
  END IF;
END $$;

CREATE OR REPLACE FUNCTION hubcap.warn_local(what text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT hubcap.stays_local() THEN
    RAISE WARNING 'Hubcap does not replicate %', what USING HINT = 'Run the statement on each node that needs it.';
  END IF;
END $$;

-- What a step says of who ran it. A cascade can reach another role's table, whose owner then stands in.
CREATE OR REPLACE FUNCTION hubcap.step_by(caller name, rel oid, described jsonb) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT jsonb_build_object('relid', rel, 'table', described, 'path', hubcap.caller_path(),
    'role', (SELECT rolname FROM pg_roles, hubcap.node WHERE rolname = actor AND rolname <> replication_user AND NOT rolsuper))
  FROM coalesce((SELECT rolname FROM pg_roles WHERE rolname = described ->> 'owner' AND NOT pg_has_role(caller, oid, 'USAGE')), caller) actor
$$;

-- Brings descriptions up to date that changed only through another object, which travels by itself.
CREATE OR REPLACE FUNCTION hubcap.refresh(tables oid[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  rel oid;
BEGIN
  FOR rel IN SELECT relid FROM hubcap.replicated JOIN pg_class ON oid = relid WHERE relid = ANY (tables) ORDER BY relid LOOP
    PERFORM hubcap.keep_triggers(rel);
    IF EXISTS (SELECT FROM hubcap.replicated WHERE relid = rel AND description <> hubcap.describe(rel)) THEN
      -- This statement holds no lock on the table, so another may be changing it.
      PERFORM FROM hubcap.replicated WHERE relid = rel FOR UPDATE;
      PERFORM hubcap.record_table(relid) FROM hubcap.replicated WHERE relid = rel;
    END IF;
  END LOOP;
END $$;

-- Each column before and after. One of the two is NULL for a column that came or went.
CREATE OR REPLACE FUNCTION hubcap.column_pairs(before jsonb, after jsonb) RETURNS TABLE (was jsonb, now jsonb)
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT b, a FROM jsonb_array_elements(before -> 'columns') b FULL JOIN jsonb_array_elements(after -> 'columns') a ON a -> 'number' = b -> 'number'
$$;

-- Sends new tables and changes to columns, then the values that they got, then defaults, constraints
-- and indexes, which can hold only once those values are in place.
CREATE OR REPLACE FUNCTION hubcap.note_changes(command text, caller name, tables oid[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  is_local CONSTANT boolean := hubcap.stays_local();
  unsent CONSTANT text[] := '{owner, ownedByHubcap, ownedBySuperuser, requires, localSettings}';
  rel oid;
  before jsonb;
  after jsonb;
  converted name[];
  fills jsonb;
  all_fills jsonb := '{}';
  step jsonb;
  renames jsonb := '[]';
  openings jsonb := '[]';
  closings jsonb := '[]';
BEGIN
  -- Parents go first, since a partition gets its columns and keys from its parent.
  FOR rel IN SELECT oid FROM pg_class WHERE oid = ANY (tables) ORDER BY hubcap.depth(oid), oid LOOP
    -- Two CREATE INDEX can run on one table at once, and the later must see the earlier's.
    SELECT description INTO before FROM hubcap.replicated WHERE relid = rel FOR UPDATE;
    PERFORM hubcap.require_fit(rel, before IS NULL);
    converted := CASE WHEN is_local OR before IS NULL THEN '{}' ELSE hubcap.converted_columns(rel) END;
    PERFORM hubcap.give_up_ids(rel, converted) WHERE converted <> '{}';
    IF before IS NULL THEN
      PERFORM hubcap.publish_table(rel);
    ELSE
      PERFORM hubcap.record_table(rel);
    END IF;
    CONTINUE WHEN is_local;
    after := (SELECT description FROM hubcap.replicated WHERE relid = rel);
    PERFORM hubcap.warn_local(format('the %s of table %s', key, rel::regclass))
    FROM jsonb_each(before -> 'localSettings') was FULL JOIN jsonb_each(after -> 'localSettings') now USING (key)
    WHERE was.value IS DISTINCT FROM now.value;
    CONTINUE WHEN after - unsent = before - unsent;
    step := hubcap.step_by(caller, rel, after) || jsonb_build_object('before', before,
      'cascade', hubcap.has_flag('cascade'),
      'droppedConstraints', ARRAY(SELECT hubcap.flags('dropped constraint ' || rel)));
    IF before IS NULL THEN
      openings := openings || (step || '{"action": "CREATE"}');
    ELSIF (before -> 'schema', before -> 'name') <> (after -> 'schema', after -> 'name')
      OR EXISTS (SELECT FROM hubcap.column_pairs(before, after) WHERE was -> 'name' <> now -> 'name')
    THEN
      renames := renames || (step || '{"action": "RENAME"}');
    ELSIF converted <> '{}' THEN
      openings := openings || (step || '{"action": "RELOAD"}');
    ELSIF EXISTS (
      SELECT FROM hubcap.column_pairs(before, after)
      WHERE (was -> 'type', was -> 'collate', was -> 'generated') IS DISTINCT FROM (now -> 'type', now -> 'collate', now -> 'generated'))
    THEN
      -- A child is filled through its parent, and so with the parent's values.
      SELECT coalesce(jsonb_object_agg(name, fill) FILTER (WHERE fill IS NOT NULL), '{}') INTO fills
      FROM (SELECT now ->> 'name' AS name FROM hubcap.column_pairs(before, after) WHERE was IS NULL) added,
        coalesce(all_fills -> name, hubcap.fill(rel, name)) fill;
      all_fills := all_fills || fills;
      step := step || jsonb_build_object('fills', fills);
      openings := openings || (step || '{"action": "ALTER_COLUMNS"}');
    END IF;
    closings := closings || (step || jsonb_build_object('action', 'FINISH', 'positions', hubcap.positions(rel, before)));
  END LOOP;
  -- A statement that renames does nothing else, however many definitions it spells anew.
  IF renames <> '[]' THEN
    PERFORM hubcap.send_steps(command, renames);
  ELSE
    PERFORM hubcap.send_steps(command, openings);
    FOR step IN SELECT jsonb_array_elements(openings) LOOP
      rel := (step ->> 'relid')::oid;
      -- A new key does not tell the rows apart until they have their values, so they go by the old one.
      IF step ? 'fills' THEN
        PERFORM hubcap.record_shape(rel, (step -> 'table') || hubcap.surviving_key(step -> 'before', step -> 'table'));
      END IF;
      PERFORM hubcap.send_rows(rel, step -> 'fills');
      PERFORM hubcap.record_shape(rel, step -> 'table');
    END LOOP;
    PERFORM hubcap.send_steps(command, closings);
  END IF;
  DELETE FROM hubcap.flag WHERE transaction_id = pg_current_xact_id() AND (name = 'cascade'
    OR substring(name FROM '^(?:rewritten|converted|altered|dropped constraint) (\d+)')::oid = ANY (tables));
END $$;

-- The old key, or none if one of its columns has gone.
CREATE OR REPLACE FUNCTION hubcap.surviving_key(before jsonb, after jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE WHEN EXISTS (SELECT FROM hubcap.column_pairs(before, after) WHERE now IS NULL AND before -> 'key' ? (was ->> 'name'))
    THEN '{"key": [], "equality": {}}' ELSE jsonb_build_object('key', before -> 'key', 'equality', before -> 'equality') END
$$;
