-- The event triggers for tables. They find those that a statement has changed; steps.sql sends how.

-- The replicated tables whose descriptions may spell the name of something that this statement changed.
CREATE OR REPLACE FUNCTION hubcap.bystanders(tag text, touched oid[]) RETURNS oid[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF tag IN ('ALTER TYPE', 'ALTER DOMAIN', 'ALTER SCHEMA', 'ALTER COLLATION', 'ALTER EXTENSION') THEN
    RETURN ARRAY(SELECT relid FROM hubcap.replicated);
  END IF;
  RETURN ARRAY(
    WITH changed(class, object) AS (
      SELECT classid, objid FROM pg_event_trigger_ddl_commands() WHERE tag LIKE 'ALTER %'
      UNION SELECT 'pg_class'::regclass, hubcap.family(touched) WHERE tag LIKE 'ALTER %'
      UNION SELECT t.tableoid, unnest(ARRAY[t.oid, typarray]) FROM pg_class c JOIN pg_type t ON t.oid = reltype
      WHERE c.oid = ANY (touched) AND tag LIKE 'ALTER %')
    SELECT CASE classid
      WHEN 'pg_class'::regclass THEN coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = objid), objid)
      WHEN 'pg_constraint'::regclass THEN (SELECT conrelid FROM pg_constraint WHERE oid = objid)
      WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid FROM pg_attrdef WHERE oid = objid) END
    FROM changed JOIN pg_depend ON refclassid = class AND refobjid = object
    -- A trigger of Hubcap's may have been replaced.
    UNION SELECT tgrelid FROM pg_event_trigger_ddl_commands() JOIN pg_trigger t ON classid = t.tableoid AND t.oid = objid);
END $$;

-- The replicated tables that use a touched sequence, and those among them whose identity it has changed.
CREATE OR REPLACE FUNCTION hubcap.sequence_owners(touched oid[], OUT changed oid[], OUT others oid[])
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(array_agg(relid) FILTER (WHERE EXISTS (
      SELECT FROM hubcap.column_pairs(description, jsonb_build_object('columns', hubcap.describe_columns(relid)))
      WHERE was -> 'identity' <> now -> 'identity')), '{}'),
    coalesce(array_agg(relid), '{}')
  FROM pg_sequence, hubcap.replicated
  WHERE seqrelid = ANY (touched) AND (relid IN (SELECT relid FROM hubcap.sequence_column WHERE seqid = seqrelid)
    OR description -> 'columns' @> jsonb_build_array(jsonb_build_object('sequence', seqrelid::regclass::text)))
$$;

CREATE OR REPLACE FUNCTION hubcap.on_ddl() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp @TEXT_SETTINGS@ AS $$
DECLARE
  caller CONSTANT name := current_setting('hubcap.caller_role');
  touched oid[];
  created oid[];
  attached oid[] := '{}';
  reached oid[] := '{}';
  bystanders oid[];
  tables oid[];
  rel oid;
BEGIN
  IF hubcap.has_flag('own ddl') OR NOT EXISTS (
    SELECT FROM pg_event_trigger_ddl_commands()
    WHERE NOT in_extension AND coalesce(schema_name, '') NOT IN ('pg_temp', 'hubcap'))
  THEN
    RETURN;
  END IF;
  PERFORM hubcap.require_fresh_snapshot();
  SELECT coalesce(array_agg(coalesce(indrelid, conrelid, objid)), '{}'),
         array_agg(objid) FILTER (WHERE command_tag IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO'))
  INTO touched, created
  FROM pg_event_trigger_ddl_commands()
  LEFT JOIN pg_index ON classid = 'pg_class'::regclass AND indexrelid = objid
  LEFT JOIN pg_constraint c ON classid = c.tableoid AND c.oid = objid
  WHERE classid IN ('pg_class'::regclass, 'pg_constraint'::regclass) AND command_tag NOT IN ('COMMENT', 'SECURITY LABEL', 'REINDEX');
  bystanders := hubcap.bystanders(tg_tag, touched);
  IF tg_tag IN ('ALTER TABLE', 'ALTER FOREIGN TABLE') THEN
    -- DROP IDENTITY does not report its sequence.
    DELETE FROM hubcap.sequence WHERE NOT EXISTS (SELECT FROM pg_sequence WHERE seqrelid = seqid);
    -- ATTACH and DETACH PARTITION report only the parent.
    attached := ARRAY(SELECT hubcap.admit_attached(touched));
    reached := ARRAY(
      SELECT relid FROM hubcap.replicated JOIN pg_class ON oid = relid
      WHERE EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = ANY (touched))
        AND NOT relispartition AND description ->> 'partitionBound' IS NOT NULL
      UNION SELECT hubcap.flags('altered')::oid);
  ELSIF tg_tag = 'ALTER INDEX' THEN
    -- Attaching the last partition's index makes those above it valid.
    reached := ARRAY(SELECT pg_partition_root(unnest(touched)));
  ELSIF tg_tag = 'ALTER TYPE' THEN
    reached := ARRAY(SELECT oid FROM pg_class WHERE reloftype IN (SELECT reltype FROM pg_class WHERE oid = ANY (touched) AND reltype <> 0));
  END IF;
  tables := attached || ARRAY(SELECT relid FROM hubcap.replicated WHERE relid IN (SELECT hubcap.family(touched || reached)));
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
  SELECT tables || changed, bystanders || others INTO tables, bystanders FROM hubcap.sequence_owners(touched);
  PERFORM hubcap.note_changes(tg_tag, caller, tables);
  IF tg_tag = 'ALTER TYPE' AND NOT hubcap.stays_local() THEN
    PERFORM hubcap.note_respelt(tg_tag, caller, coalesce(reltype, objid))
    FROM pg_event_trigger_ddl_commands() LEFT JOIN pg_class c ON classid = c.tableoid AND c.oid = objid;
  END IF;
  PERFORM hubcap.refresh(ARRAY(SELECT unnest(bystanders) EXCEPT SELECT unnest(tables)));
  PERFORM hubcap.end_own_ddl();
END $$;

CREATE OR REPLACE FUNCTION hubcap.on_drop() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp @TEXT_SETTINGS@ AS $$
DECLARE
  caller CONSTANT name := current_setting('hubcap.caller_role');
  relations oid[];
  dropped oid[];
  cascades boolean;
BEGIN
  -- When Hubcap is being removed, its tables have gone before this trigger does.
  IF to_regclass('hubcap.flag') IS NULL THEN
    RETURN;
  ELSIF hubcap.has_flag('own ddl') OR NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE NOT is_temporary) THEN
    RETURN;
  END IF;
  PERFORM hubcap.require_fresh_snapshot();
  -- Replay drops a table's own parts by name, and needs CASCADE only for the rest.
  SELECT array_agg(objid) FILTER (WHERE classid = 'pg_class'::regclass AND objsubid = 0),
         bool_or(normal AND object_type NOT IN ('table', 'table constraint', 'default value', 'index'))
  INTO relations, cascades FROM pg_event_trigger_dropped_objects();
  dropped := ARRAY(SELECT relid FROM hubcap.replicated WHERE relid = ANY (relations));
  PERFORM hubcap.raise_flag('altered ' || relid),
    CASE WHEN object_type = 'table constraint' THEN hubcap.raise_flag(format('dropped constraint %s %s', relid, address_names[3])) END,
    CASE WHEN cascades THEN hubcap.raise_flag('cascade') END
  FROM pg_event_trigger_dropped_objects()
  JOIN hubcap.replicated ON description ->> 'schema' = address_names[1] AND relid <> ALL (dropped)
  WHERE object_type IN ('table column', 'table constraint', 'default value') AND description ->> 'name' = address_names[2]
     OR object_type = 'index' AND description -> 'indexes' @> jsonb_build_array(jsonb_build_object('name', address_names[2]));
  -- An ALTER TABLE can do more than drop, and is dealt with as a whole when it ends.
  IF tg_tag <> 'ALTER TABLE' THEN
    PERFORM hubcap.begin_own_ddl();
    PERFORM hubcap.note_changes(tg_tag, caller, ARRAY(SELECT hubcap.flags('altered')::oid));
    PERFORM hubcap.refresh(ARRAY(
      SELECT relid FROM pg_event_trigger_dropped_objects() JOIN hubcap.replicated ON description ->> 'schema' = address_names[1]
      WHERE object_type = 'trigger' AND description ->> 'name' = address_names[2]
         OR object_type = 'sequence' AND description -> 'columns' @> jsonb_build_array(jsonb_build_object('sequence', object_identity))));
    PERFORM hubcap.end_own_ddl();
  END IF;
  IF NOT hubcap.stays_local() THEN
    PERFORM hubcap.send_steps(tg_tag, jsonb_agg(
      hubcap.step_by(caller, relid, description) || jsonb_build_object('action', 'DROP', 'cascade', cascades)))
    FROM hubcap.replicated WHERE relid = ANY (dropped);
  END IF;
  PERFORM hubcap.forget(rel, NOT hubcap.has_flag('tagged')) FROM unnest(dropped) rel;
  UPDATE hubcap.retired SET relid = NULL, description = NULL WHERE relid = ANY (relations);
  DELETE FROM hubcap.renamed WHERE relid = ANY (relations);
  DELETE FROM hubcap.sequence WHERE seqid = ANY (relations);
END $$;
