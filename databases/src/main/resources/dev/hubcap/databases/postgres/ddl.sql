-- The event triggers. They compare a table's description before and after a statement, and send
-- the difference through the log. DefinitionStep.java is the other side of that format.

CREATE OR REPLACE FUNCTION hubcap.way_out() RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT $hint$Stop writes to the table, run hubcap wait, then on each node run: BEGIN; SELECT hubcap.tag_transaction('\x80'); the statement; COMMIT;$hint$
$$;

-- Why the other nodes could not follow this change, or NULL if they can.
CREATE OR REPLACE FUNCTION hubcap.unreplicable(before jsonb, after jsonb) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT 'renaming or moving it'
  WHERE (before -> 'schema', before -> 'name') <> (after -> 'schema', after -> 'name')
  UNION ALL
  SELECT 'attaching it to a parent or detaching it' WHERE before -> 'parents' <> after -> 'parents'
  UNION ALL
  SELECT format(CASE WHEN a IS NULL THEN 'dropping its column %I'
                     WHEN a -> 'name' <> b -> 'name' THEN 'renaming its column %I'
                     WHEN a - 'identity' = b - 'identity' AND split_part(a ->> 'identity', '(', 1) = split_part(b ->> 'identity', '(', 1)
                       THEN 'changing the sequence options of its identity column %I'
                     ELSE 'changing the type or generation of its column %I' END, b ->> 'name')
  FROM jsonb_array_elements(before -> 'columns') b
  LEFT JOIN jsonb_array_elements(after -> 'columns') a ON a -> 'number' = b -> 'number'
  WHERE a IS NULL OR (a -> 'name', a -> 'type', a -> 'collate', a -> 'generated', a -> 'identity')
                  <> (b -> 'name', b -> 'type', b -> 'collate', b -> 'generated', b -> 'identity')
  UNION ALL
  SELECT format('changing its type %s', b ->> 'name')
  FROM jsonb_array_elements(before -> 'requires') b
  JOIN jsonb_array_elements(after -> 'requires') a ON (a -> 'kind', a -> 'name') = (b -> 'kind', b -> 'name')
  WHERE b ->> 'kind' = 'TYPE' AND a -> 'statement' <> b -> 'statement'
  LIMIT 1
$$;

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

-- SQL for a column as its type's output function writes it; a cast to text can differ from that.
CREATE OR REPLACE FUNCTION hubcap.text_of(column_name text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format($sql$(CASE WHEN num_nulls(t.%1$I) = 0 THEN format('%%s', t.%1$I) END COLLATE "C")$sql$, column_name)
$$;

-- What the first row holds in each added column. The other nodes fill the column with that, and
-- do not work out the default again. Empty if there is no row.
CREATE OR REPLACE FUNCTION hubcap.fills(rel oid, added text[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  member oid;
  fills jsonb;
BEGIN
  -- One table at a time, since a child can have another owner.
  FOR member IN SELECT oid FROM pg_class
    WHERE oid IN (SELECT hubcap.family(ARRAY[rel])) AND relkind = 'r' AND relpersistence <> 't' ORDER BY hubcap.depth(oid), oid
  LOOP
    CONTINUE WHEN pg_relation_size(member) = 0;
    SELECT first_row::jsonb INTO fills FROM hubcap.query_as_owner(member, format(
      'SELECT jsonb_object(%L::text[], ARRAY[%s]::text[])::text FROM ONLY %s t LIMIT 1',
      added, (SELECT string_agg(hubcap.text_of(name), ', ') FROM unnest(added) name), member::regclass)) first_row;
    EXIT WHEN FOUND;
  END LOOP;
  RETURN coalesce(fills, '{}');
END $$;

-- Sends rows that DDL wrote and the log does not show. Without fills, all rows go as inserts.
-- With them, rows that hold anything else go as updates.
CREATE OR REPLACE FUNCTION hubcap.send_rows(rel oid, fills jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  before text;
  after text;
  varies boolean;
BEGIN
  SELECT
    format('ARRAY[%s]::text[]', string_agg(CASE WHEN fills ? attname THEN quote_nullable(fills ->> attname)
                                           ELSE hubcap.text_of(attname) END, ', ' ORDER BY attnum)),
    format('ARRAY[%s]::text[]', string_agg(hubcap.text_of(attname), ', ' ORDER BY attnum)),
    -- A column that was added without a rewrite holds one value in every row.
    bool_or(fills ? attname AND NOT atthasmissing AND (atthasdef OR attidentity <> '' OR typtype = 'd'))
  INTO before, after, varies
  FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
  WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped AND attgenerated = '';
  IF (SELECT relkind FROM pg_class WHERE oid = rel) = 'r' AND pg_relation_size(rel) > 0
     AND (fills IS NULL OR varies OR NOT fills @> hubcap.fills(rel, ARRAY(SELECT jsonb_object_keys(fills))))
  THEN
    INSERT INTO hubcap.outbox (kind, relid, payload)
    SELECT 'row', rel, images FROM hubcap.query_as_owner(rel, format($sql$
      SELECT json_build_array(before, after)::text
      FROM (SELECT %s AS before, %s AS after FROM ONLY %s t) images WHERE before IS DISTINCT FROM after$sql$,
      CASE WHEN fills IS NULL THEN 'NULL::text[]' ELSE before END, after, rel::regclass)) images;
    DELETE FROM hubcap.outbox;
  END IF;
END $$;

-- Sends new tables and columns, then the values that they got, then defaults, constraints and
-- indexes, which can hold only once those values are in place. Returns whether any of that changed.
CREATE OR REPLACE FUNCTION hubcap.note_changes(command text, tables oid[]) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  is_local boolean := hubcap.stays_local();
  rel oid;
  before jsonb;
  after jsonb;
  added text[];
  fills jsonb;
  all_fills jsonb := '{}';
  step jsonb;
  openings jsonb := '[]';
  closings jsonb := '[]';
BEGIN
  -- Parents go first, since a partition gets its columns and keys from its parent.
  FOR rel IN SELECT oid FROM pg_class WHERE oid = ANY (tables) ORDER BY hubcap.depth(oid), oid LOOP
    before := (SELECT description FROM hubcap.replicated WHERE relid = rel);
    PERFORM hubcap.require_fit(rel, before IS NULL);
    after := hubcap.describe(rel);
    CONTINUE WHEN after = before;
    IF before IS NULL THEN
      PERFORM hubcap.publish_table(rel);
      openings := openings || jsonb_build_object('relid', rel, 'action', 'CREATE', 'table', after);
    ELSE
      IF NOT is_local AND hubcap.unreplicable(before, after) IS NOT NULL THEN
        RAISE EXCEPTION 'table %.% is replicated, and Hubcap cannot replicate %', quote_ident(before ->> 'schema'),
          quote_ident(before ->> 'name'), hubcap.unreplicable(before, after)
          USING ERRCODE = 'feature_not_supported',
          HINT = hubcap.way_out();
      END IF;
      PERFORM hubcap.record_table(rel);
    END IF;
    PERFORM hubcap.warn_of_settings(rel, before, after);
    IF before IS NOT NULL THEN
      CONTINUE WHEN is_local OR after - ARRAY['owner', 'requires', 'settings'] = before - ARRAY['owner', 'requires', 'settings'];
      added := ARRAY(
        SELECT c ->> 'name' FROM jsonb_array_elements(after -> 'columns') c
        WHERE NOT before -> 'columns' @> jsonb_build_array(jsonb_build_object('number', c -> 'number')));
      IF cardinality(added) > 0 THEN
        -- A child is filled through its parent, and so with the parent's values.
        fills := hubcap.fills(rel, added) || all_fills;
        all_fills := fills;
        openings := openings || jsonb_build_object(
          'relid', rel, 'action', 'ADD_COLUMNS', 'table', after, 'before', before,
          'fills', (SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(fills) WHERE key = ANY (added)));
      END IF;
    END IF;
    closings := closings || jsonb_build_object('relid', rel, 'action', 'FINISH', 'table', after, 'before', before,
      'positions', hubcap.positions(rel, before));
  END LOOP;
  IF NOT is_local THEN
    PERFORM hubcap.send_steps(command, openings);
    FOR step IN SELECT jsonb_array_elements(openings) LOOP
      rel := (step ->> 'relid')::oid;
      -- A new key does not tell the rows apart until they have their values, so they go by the old one.
      IF step ? 'before' THEN
        PERFORM hubcap.record_shape(rel, (step -> 'table')
          || jsonb_build_object('key', step #> '{before,key}', 'equality', step #> '{before,equality}'));
      END IF;
      PERFORM hubcap.send_rows(rel, step -> 'fills');
      PERFORM hubcap.record_shape(rel, step -> 'table');
    END LOOP;
    PERFORM hubcap.send_steps(command, closings);
  END IF;
  RETURN jsonb_array_length(closings) > 0;
END $$;

CREATE OR REPLACE FUNCTION hubcap.depth(rel oid) RETURNS int
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE ancestor(oid, depth) AS (
    SELECT rel, 0 UNION ALL SELECT inhparent, depth + 1 FROM ancestor JOIN pg_inherits ON inhrelid = oid)
  SELECT max(depth) FROM ancestor
$$;

CREATE OR REPLACE FUNCTION hubcap.warn_local(what text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT hubcap.stays_local() THEN
    RAISE WARNING 'Hubcap does not replicate %', what USING HINT = 'Run the statement on each node that needs it.';
  END IF;
END $$;

CREATE OR REPLACE FUNCTION hubcap.warn_of_settings(rel oid, before jsonb, after jsonb) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT hubcap.warn_local(format('the %s of table %s', string_agg(setting, ' or ' ORDER BY setting), rel::regclass))
  FROM (
    SELECT key FROM jsonb_each(before -> 'settings') was FULL JOIN jsonb_each(after -> 'settings') now USING (key)
    WHERE was.value IS DISTINCT FROM now.value
    UNION ALL SELECT 'new owner' WHERE before -> 'owner' <> after -> 'owner') changed(setting)
  HAVING count(*) > 0
$$;

CREATE OR REPLACE FUNCTION hubcap.on_ddl() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp @TEXT_SETTINGS@ AS $$
DECLARE
  touched oid[];
  created oid[];
  attached oid[] := '{}';
  detached oid[] := '{}';
  tables oid[];
  rel oid;
  sent boolean;
BEGIN
  IF hubcap.has_flag('own ddl') OR NOT EXISTS (
    SELECT FROM pg_event_trigger_ddl_commands()
    WHERE NOT in_extension AND coalesce(schema_name, '') NOT IN ('pg_temp', 'hubcap'))
  THEN
    RETURN;
  END IF;
  PERFORM hubcap.require_fresh_snapshot();
  SELECT array_agg(coalesce(indrelid, conrelid, objid)),
         array_agg(objid) FILTER (WHERE command_tag IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO'))
  INTO touched, created
  FROM pg_event_trigger_ddl_commands()
  LEFT JOIN pg_index ON classid = 'pg_class'::regclass AND indexrelid = objid
  LEFT JOIN pg_constraint c ON classid = c.tableoid AND c.oid = objid
  WHERE classid IN ('pg_class'::regclass, 'pg_constraint'::regclass);
  -- ATTACH and DETACH PARTITION report only the parent.
  IF tg_tag IN ('ALTER TABLE', 'ALTER FOREIGN TABLE') THEN
    attached := ARRAY(SELECT hubcap.admit_attached(touched));
    detached := ARRAY(
      SELECT relid FROM hubcap.replicated JOIN pg_class ON oid = relid
      WHERE EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = ANY (touched))
        AND NOT relispartition AND description ->> 'partitionBound' IS NOT NULL);
  END IF;
  tables := attached || ARRAY(
    SELECT relid FROM hubcap.replicated WHERE relid IN (SELECT hubcap.family(touched || detached))
    UNION
    -- These reach tables without naming them.
    SELECT relid FROM hubcap.replicated
    WHERE tg_tag IN ('ALTER TYPE', 'ALTER DOMAIN', 'ALTER SCHEMA', 'ALTER COLLATION', 'ALTER EXTENSION')
       OR relid IN (SELECT relid FROM hubcap.sequence_column WHERE seqid = ANY (touched))
       OR tg_tag = 'ALTER SEQUENCE'
          AND description -> 'columns' @> jsonb_build_array(jsonb_build_object('sequence', touched[1]::regclass::text))
       OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = relid AND confrelid = ANY (touched)));
  FOR rel IN SELECT oid FROM pg_class WHERE oid = ANY (touched) AND oid <> ALL (tables) AND relkind IN ('r', 'p') LOOP
    IF NOT hubcap.is_selected(rel) THEN
      IF rel = ANY (created) AND (SELECT relpersistence FROM pg_class WHERE oid = rel) = 'u' THEN
        PERFORM hubcap.warn_local('the unlogged table ' || rel::regclass);
      END IF;
    ELSIF rel = ANY (created) AND NOT EXISTS (
      SELECT FROM pg_inherits WHERE inhrelid = rel AND inhparent NOT IN (SELECT relid FROM hubcap.replicated))
    THEN
      tables := tables || rel;
    ELSIF NOT hubcap.stays_local() THEN
      RAISE WARNING 'table % is not replicated', rel::regclass
        USING HINT = 'If this node is the hub, hubcap init copies the table to the spokes.';
    END IF;
  END LOOP;
  PERFORM hubcap.begin_own_ddl();
  PERFORM hubcap.note_sequences(tg_tag, touched || attached);
  sent := hubcap.note_changes(tg_tag, tables);
  PERFORM hubcap.end_own_ddl();
  -- Schemas and types travel with the first table that needs them, and upkeep changes no definition.
  IF NOT sent AND created IS NULL AND tg_tag NOT IN ('CREATE SCHEMA', 'CREATE TYPE', 'CREATE DOMAIN', 'CREATE SEQUENCE',
    'ALTER TABLE', 'CREATE INDEX', 'REINDEX', 'REFRESH MATERIALIZED VIEW')
  THEN
    PERFORM hubcap.warn_local('this ' || tg_tag);
  ELSIF NOT sent AND tg_tag = 'ALTER TABLE' AND EXISTS (SELECT FROM hubcap.sequence WHERE seqid = ANY (touched)) THEN
    PERFORM hubcap.warn_local('this change to a sequence');
  END IF;
END $$;

CREATE OR REPLACE FUNCTION hubcap.on_drop() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp @TEXT_SETTINGS@ AS $$
DECLARE
  dropped oid[];
  altered oid[];
  gone hubcap.sequence;
BEGIN
  -- When Hubcap is being removed, its tables have gone before this trigger does.
  IF to_regclass('hubcap.flag') IS NULL THEN
    RETURN;
  ELSIF hubcap.has_flag('own ddl') OR NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE NOT is_temporary) THEN
    RETURN;
  END IF;
  PERFORM hubcap.require_fresh_snapshot();
  dropped := ARRAY(
    SELECT relid FROM pg_event_trigger_dropped_objects() JOIN hubcap.replicated ON relid = objid
    WHERE classid = 'pg_class'::regclass AND objsubid = 0);
  altered := ARRAY(
    SELECT DISTINCT relid FROM pg_event_trigger_dropped_objects()
    JOIN hubcap.replicated ON description ->> 'schema' = address_names[1] AND relid <> ALL (dropped)
    WHERE object_type IN ('table column', 'table constraint', 'default value') AND description ->> 'name' = address_names[2]
       OR object_type = 'index'
          AND description -> 'indexes' @> jsonb_build_array(jsonb_build_object('name', address_names[2])));
  -- An ALTER TABLE can do more than drop, and is dealt with as a whole when it ends.
  IF tg_tag <> 'ALTER TABLE' THEN
    PERFORM hubcap.begin_own_ddl();
    PERFORM hubcap.note_changes(tg_tag, altered);
    PERFORM hubcap.end_own_ddl();
  END IF;
  IF NOT hubcap.stays_local() THEN
    PERFORM hubcap.send_steps(tg_tag, jsonb_agg(jsonb_build_object(
      'relid', relid, 'action', 'DROP', 'table', description, 'cascade', EXISTS (
        SELECT FROM pg_event_trigger_dropped_objects()
        WHERE object_type IN ('view', 'materialized view', 'function')))))
    FROM hubcap.replicated WHERE relid = ANY (dropped);
  END IF;
  PERFORM hubcap.forget(rel, NOT hubcap.has_flag('tagged')) FROM unnest(dropped) rel;
  UPDATE hubcap.retired SET relid = NULL, description = NULL
  WHERE relid IN (SELECT objid FROM pg_event_trigger_dropped_objects() WHERE classid = 'pg_class'::regclass AND objsubid = 0);
  FOR gone IN DELETE FROM hubcap.sequence
    WHERE seqid IN (SELECT objid FROM pg_event_trigger_dropped_objects() WHERE object_type = 'sequence') RETURNING *
  LOOP
    IF tg_tag NOT IN ('DROP TABLE', 'ALTER TABLE') THEN
      PERFORM hubcap.send_sequence(tg_tag, 'DROP_SEQUENCE', gone.seqid, gone.description);
    END IF;
  END LOOP;
  IF tg_tag NOT IN ('DROP TABLE', 'DROP INDEX', 'DROP SEQUENCE', 'ALTER TABLE') AND tg_tag LIKE 'DROP %' THEN
    PERFORM hubcap.warn_local(CASE WHEN cardinality(dropped) = 0 THEN 'this ' || tg_tag
                              ELSE 'this ' || tg_tag || ', apart from the tables that it drops' END);
  END IF;
END $$;
