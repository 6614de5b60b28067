-- Turns two states of an object into a step for other nodes. ObjectStep.java is the other side of the format.

-- Clauses for ALTER. Each names what the object must have, or lack, for it to be still undone.
CREATE OR REPLACE FUNCTION hubcap.alterations(before jsonb, after jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN to_jsonb(ARRAY(
    WITH members AS (
      SELECT coalesce(a.word, b.word) AS word, key, b.name AS old_name, a.name, a.definition, a.print <> b.print AS differs
      FROM jsonb_to_recordset(before -> 'members') b(word text, key oid, name text, print text)
      FULL JOIN jsonb_to_recordset(after -> 'members') a(word text, key oid, name text, print text, definition text) USING (key)
      WHERE before IS NOT NULL)
    SELECT jsonb_build_object('clause', clause, 'has', has, 'lacks', lacks) FROM (
      SELECT 1, key, format('DROP %s %I CASCADE', word, old_name), old_name, NULL FROM members WHERE name IS NULL
      UNION ALL
      SELECT 2, key, format(CASE word WHEN 'VALUE' THEN 'RENAME %s %L TO %L' WHEN 'ATTRIBUTE' THEN 'RENAME %s %I TO %I CASCADE'
                            ELSE 'RENAME %s %I TO %I' END, word, old_name, name), old_name, NULL
      FROM members WHERE name <> old_name
      UNION ALL
      SELECT 3, key, CASE word WHEN 'CONSTRAINT' THEN format('VALIDATE CONSTRAINT %I', name)
                     ELSE format('ALTER ATTRIBUTE %I TYPE %s CASCADE', name, definition) END, NULL, NULL
      FROM members WHERE differs AND word <> 'COLUMN'
      UNION ALL
      SELECT 4, key, format(CASE word WHEN 'VALUE' THEN 'ADD %s %L %s' WHEN 'ATTRIBUTE' THEN 'ADD %s %I %s CASCADE' ELSE 'ADD %s %I %s' END,
                            word, name, definition),
        -- One of this name that is defined otherwise is a clash, and is left to fail.
        NULL, CASE word WHEN 'VALUE' THEN name ELSE name || ' ' || definition END
      FROM members WHERE old_name IS NULL AND word <> 'COLUMN'
      UNION ALL
      SELECT 5, NULL, coalesce(a.value ->> 0, b.value ->> 1), CASE WHEN a.value IS NULL THEN b.value ->> 0 END, a.value ->> 0
      FROM jsonb_each(before -> 'clauses') b FULL JOIN jsonb_each(after -> 'clauses') a USING (key)
      WHERE a.value IS DISTINCT FROM b.value AND (before IS NOT NULL OR key <> 'options')
      UNION ALL
      SELECT 6, NULL, concat('UPDATE', ' TO ' || quote_literal(nullif(after ->> 'version', default_version))), NULL, NULL
      FROM pg_available_extensions WHERE before -> 'version' <> after -> 'version' AND name = after ->> 'name'
    ) clauses(turn, key, clause, has, lacks) ORDER BY turn, key));
END $$;

-- The replicated tables and columns without which the object cannot exist or work.
CREATE OR REPLACE FUNCTION hubcap.tables_needed(class regclass, object oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN to_jsonb(ARRAY(
    SELECT jsonb_build_object('tableId', id, 'schema', description -> 'schema', 'table', description -> 'name',
      'columnId', hubcap.column_id(relid, number), 'column', (SELECT attname FROM pg_attribute WHERE attrelid = relid AND attnum = number AND number > 0))
    FROM (
      SELECT needed, needed_column FROM hubcap.all_needs(class, object) WHERE needed_class = 'pg_class'::regclass
      UNION
      -- The catalog does not know what a function's body uses, so this goes by its words.
      SELECT tgrelid, attnum FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid JOIN pg_attribute ON attrelid = tgrelid AND attnum > 0
      WHERE class = t.tableoid AND t.oid = object
        AND lower(prosrc || ' ' || replace(encode(tgargs, 'escape'), '\000', ' ')) ~ ('\m' || regexp_replace(lower(attname), '\W', '.', 'g') || '\M')
    ) used(rel, number) JOIN hubcap.replicated ON relid = rel));
END $$;

CREATE OR REPLACE FUNCTION hubcap.definition_of(object oid, state jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  kind text := state ->> 'kind';
  statement text := hubcap.object_statement(kind, object);
BEGIN
  RETURN CASE WHEN statement IS NOT NULL THEN jsonb_build_object(
    'statement', statement,
    'replacement', CASE WHEN kind = 'POLICY' THEN hubcap.policy_statement(object, true) WHEN state ->> 'print' IS NOT NULL THEN statement END,
    'revision', md5(statement),
    -- A sequence without lanes may start elsewhere on each node.
    'mustMatch', kind <> 'SEQUENCE' OR EXISTS (SELECT FROM hubcap.sequence WHERE seqid = object),
    'roles', ARRAY(SELECT hubcap.role_name(id) FROM pg_policy, unnest(polroles) id WHERE kind = 'POLICY' AND oid = object AND id <> 0)) END;
END $$;

-- What has changed, without the parts that are empty. An object that is new has no state before.
CREATE OR REPLACE FUNCTION hubcap.object_changes(class regclass, object oid, before jsonb, after jsonb, restated boolean) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  kind text := after ->> 'kind';
  rel oid := CASE WHEN class = 'pg_class'::regclass THEN object END;
  owner oid := (hubcap.object_entry(class, object)).owner;
  granted jsonb := coalesce(before -> 'grants', hubcap.object_grants(NULL, NULL, hubcap.initial_acl(kind, object, owner), owner));
  defines boolean := before IS NULL OR before -> 'print' <> after -> 'print' OR restated AND after ->> 'print' IS NOT NULL;
BEGIN
  RETURN (SELECT jsonb_object_agg(key, value) FILTER (WHERE value NOT IN ('null', '[]')) FROM jsonb_each(jsonb_build_object(
    -- What belongs to a table moves with it.
    'formerly', CASE WHEN kind <> 'TABLE' AND (before -> 'name' <> after -> 'name'
                       OR before -> 'schema' <> after -> 'schema' AND after ->> 'table' IS NULL AND kind <> 'INDEX')
                THEN hubcap.object_address(object, before) END,
    'definition', CASE WHEN defines THEN hubcap.definition_of(object, after) || jsonb_build_object('replaces', before IS NOT NULL) END,
    'alterations', hubcap.alterations(before, after),
    -- From 15 on, the server gives the schema public to a role that none can be granted.
    'owner', CASE WHEN (before -> 'owner') IS DISTINCT FROM after -> 'owner' AND (before IS NOT NULL OR owner <> 'pg_database_owner'::regrole OR object >= 16384)
             THEN hubcap.role_name((after ->> 'owner')::oid) END,
    'revokes', hubcap.privileges(rel, granted, after -> 'grants'),
    'grants', hubcap.privileges(rel, after -> 'grants', granted),
    'comments', CASE WHEN before IS NULL THEN hubcap.object_comments(class, object, NULL, NULL, NULL) END,
    'position', CASE WHEN before IS NULL AND kind = 'SEQUENCE' AND after -> 'clauses' ? 'options' THEN (hubcap.sequence_state(object)).next_free END,
    'refresh', CASE WHEN before IS NULL AND kind = 'MATERIALIZED VIEW' AND (SELECT relispopulated FROM pg_class WHERE oid = object) THEN 'WHOLE' END)));
END $$;

CREATE OR REPLACE FUNCTION hubcap.object_step(class regclass, object oid, state jsonb, changes jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN jsonb_build_object(
    'action', 'OBJECT', 'address', hubcap.object_address(object, state),
    'needs', CASE WHEN state ->> 'kind' <> 'TABLE' THEN hubcap.tables_needed(class, object) ELSE '[]' END,
    -- What came with a table may have another name elsewhere, or may not be there.
    'optional', EXISTS (SELECT FROM hubcap.known_object WHERE classid = class AND objid = object AND carried)
      OR EXISTS (SELECT FROM pg_trigger WHERE class = tableoid AND oid = object AND tgparentid <> 0)
      OR state ->> 'kind' = 'SEQUENCE' AND NOT state -> 'clauses' ? 'options') || changes;
END $$;

-- The step's entry in the dictionary: its table's, or else one of no columns.
CREATE OR REPLACE FUNCTION hubcap.step_relation(class regclass, object oid, address jsonb) RETURNS oid
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  rel oid := coalesce(
    (SELECT relid FROM hubcap.replicated WHERE id = address ->> 'tableId'),
    (SELECT relid FROM pg_statistic_ext s JOIN hubcap.replicated ON relid = stxrelid WHERE class = s.tableoid AND s.oid = object),
    (SELECT relid FROM hubcap.sequence_column JOIN hubcap.replicated USING (relid) WHERE class = 'pg_class'::regclass AND seqid = object AND owned));
  schema_name text := address ->> 'schema';
  name text := coalesce(address ->> 'table', address ->> 'name');
BEGIN
  IF rel IS NULL THEN
    rel := object;
    -- OIDs are unique only within a catalog, and a table's entry must not be overwritten.
    IF schema_name IS NULL OR class <> 'pg_class'::regclass AND EXISTS (SELECT FROM pg_class WHERE oid = object) THEN
      SELECT 'hubcap.known_object'::regclass, 'hubcap', 'object' INTO rel, schema_name, name;
    END IF;
    PERFORM hubcap.record_shape(rel, jsonb_build_object(
      'id', concat('object ', schema_name, '.', name), 'schema', schema_name, 'name', name, 'key', '[]'::jsonb, 'columns', '[]'::jsonb));
  END IF;
  RETURN rel;
END $$;

-- What a node holds at an address, for replay to compare with. ObjectState.java is the other side.
CREATE OR REPLACE FUNCTION hubcap.object_at(address jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp @TEXT_SETTINGS@ AS $$
DECLARE
  class regclass;
  object oid;
  state jsonb;
  rel oid;
BEGIN
  SELECT * INTO class, object FROM hubcap.find_object(address);
  IF object IS NULL THEN
    RETURN NULL;
  END IF;
  state := hubcap.object_state(class, object);
  rel := CASE WHEN class = 'pg_class'::regclass THEN object END;
  RETURN jsonb_build_object(
    'kind', coalesce(state ->> 'kind', 'OTHER'),
    'statement', hubcap.object_statement(state ->> 'kind', object),
    'has', ARRAY(
      SELECT unnest(ARRAY[m ->> 'name', concat(m ->> 'name', ' ', m ->> 'definition')]) FROM jsonb_array_elements(state -> 'members') m
      UNION ALL SELECT value ->> 0 FROM jsonb_each(state -> 'clauses')
      UNION ALL SELECT 'CONSTRAINT ' || conname FROM pg_constraint WHERE conrelid = rel
      UNION ALL SELECT 'INDEX ' || relname FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = rel),
    'owner', hubcap.role_name((hubcap.object_entry(class, object)).owner),
    'grants', hubcap.privileges(rel, state -> 'grants', '[]'),
    'populated', (SELECT relispopulated FROM pg_class WHERE oid = rel),
    'revisions', (SELECT revisions FROM hubcap.known_object WHERE classid = class AND objid = object));
END $$;
