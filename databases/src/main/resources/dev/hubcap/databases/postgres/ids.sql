-- A table or column keeps its id under every name and on every node. The id is the name at birth
-- with the first generation that is free, so nodes that run the same migration agree on it.

-- Not quote_ident, since each version has keywords of its own.
CREATE OR REPLACE FUNCTION hubcap.id_stem(name text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE WHEN name COLLATE "C" ~ '^[A-Za-z0-9_]+$' THEN name ELSE '"' || replace(name, '"', '""') || '"' END
$$;

CREATE OR REPLACE FUNCTION hubcap.free_id(stem text, taken text[]) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT id FROM generate_series(1, cardinality(taken) + 1) generation, concat(stem, '#' || nullif(generation, 1)) id
  WHERE id <> ALL (taken) ORDER BY generation LIMIT 1
$$;

-- Adds the ids to a description. Those on record stay, and columns are known by their numbers.
CREATE OR REPLACE FUNCTION hubcap.with_ids(rel oid, described jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  was jsonb := coalesce(
    (SELECT description FROM hubcap.replicated WHERE relid = rel), (SELECT description FROM hubcap.retired WHERE relid = rel));
  stem text := hubcap.id_stem(described ->> 'schema') || '.' || hubcap.id_stem(described ->> 'name');
  known jsonb := (SELECT jsonb_object_agg(c ->> 'number', c -> 'id') FROM jsonb_array_elements(was -> 'columns') c WHERE c ->> 'id' IS NOT NULL);
  dropped text[] := ARRAY(SELECT jsonb_array_elements_text(was -> 'droppedColumns'));
  converted CONSTANT jsonb := coalesce(was -> 'convertedColumns', '[]');
  taken text[] := dropped || ARRAY(SELECT jsonb_array_elements_text(converted)) || ARRAY(SELECT value FROM jsonb_each_text(known));
  columns jsonb[] := '{}';
  entry jsonb;
  column_id text;
BEGIN
  FOR entry IN SELECT jsonb_array_elements(described -> 'columns') LOOP
    column_id := known ->> (entry ->> 'number');
    IF column_id IS NULL THEN
      -- The parent's, so that a partition agrees on it though the column is being renamed elsewhere.
      SELECT c ->> 'id' INTO column_id
      FROM pg_inherits JOIN hubcap.replicated ON relid = inhparent, jsonb_array_elements(description -> 'columns') c
      WHERE inhrelid = rel AND c -> 'name' = entry -> 'name' AND c ->> 'id' <> ALL (taken) ORDER BY inhseqno LIMIT 1;
      column_id := coalesce(column_id, hubcap.free_id(hubcap.id_stem(entry ->> 'name'), taken));
      taken := taken || column_id;
    END IF;
    known := known - (entry ->> 'number');
    columns := columns || (entry || jsonb_build_object('id', column_id));
  END LOOP;
  -- What is dropped under a tag may live on elsewhere, and its values must not be passed over.
  IF known <> '{}' AND NOT hubcap.has_flag('tagged') THEN
    dropped := dropped || ARRAY(SELECT value FROM jsonb_each_text(known));
  END IF;
  RETURN described || jsonb_build_object(
    'id', coalesce(was ->> 'id', hubcap.free_id(stem, ARRAY(
      SELECT id FROM hubcap.replicated WHERE starts_with(id, stem) UNION ALL SELECT id FROM hubcap.retired WHERE starts_with(id, stem)))),
    'columns', columns,
    'convertedColumns', converted,
    'droppedColumns', ARRAY(SELECT id FROM unnest(dropped) id ORDER BY id COLLATE "C"));
END $$;

-- Values that USING has converted mean something else than the old ones, so their column gets a new
-- id. A row that was written under the old one then fits nowhere, and apply refuses it.
CREATE OR REPLACE FUNCTION hubcap.give_up_ids(rel oid, names name[]) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  UPDATE hubcap.replicated SET description = description || (
    SELECT jsonb_build_object(
      'columns', jsonb_agg(CASE WHEN c ->> 'name' = ANY (names) THEN c - 'id' ELSE c END),
      'convertedColumns', hubcap.joined_ids(description -> 'convertedColumns', array_agg(c ->> 'id') FILTER (WHERE c ->> 'name' = ANY (names)), '{}'))
    FROM jsonb_array_elements(description -> 'columns') c)
  WHERE relid = rel
$$;

CREATE OR REPLACE FUNCTION hubcap.joined_ids(ours jsonb, theirs text[], in_use text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT ARRAY(SELECT id FROM (SELECT jsonb_array_elements_text(ours) UNION SELECT unnest(theirs)) ids(id)
               WHERE id <> ALL (in_use) ORDER BY id COLLATE "C")
$$;

-- Gives a replicated table the ids that it has on another node. The columns' ids go by their names here.
CREATE OR REPLACE FUNCTION hubcap.take_ids(rel oid, table_id text, column_ids jsonb, dropped text[], converted text[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp @TEXT_SETTINGS@ AS $$
DECLARE
  was jsonb := (SELECT description FROM hubcap.replicated WHERE relid = rel);
  holder regclass := (SELECT relid FROM hubcap.replicated WHERE id = table_id AND relid <> rel);
  given text[] := ARRAY(SELECT value FROM jsonb_each_text(column_ids));
  wanted jsonb;
BEGIN
  IF holder IS NOT NULL THEN
    RAISE EXCEPTION 'table % is known here as %. Rename that one back or drop it, under hubcap.tag_transaction', rel::regclass, holder
      USING ERRCODE = 'duplicate_table';
  END IF;
  wanted := was || jsonb_build_object(
    'id', table_id,
    'columns', ARRAY(
      SELECT c || jsonb_build_object('id', coalesce(column_ids ->> (c ->> 'name'), CASE WHEN c ->> 'id' <> ALL (given || dropped || converted) THEN c ->> 'id' END))
      FROM jsonb_array_elements(was -> 'columns') c),
    'droppedColumns', hubcap.joined_ids(was -> 'droppedColumns', dropped, given),
    'convertedColumns', hubcap.joined_ids(was -> 'convertedColumns', converted, given));
  IF wanted <> was THEN
    UPDATE hubcap.replicated SET description = wanted WHERE relid = rel;
    PERFORM hubcap.begin_own_ddl();
    PERFORM hubcap.record_table(rel);
    PERFORM hubcap.end_own_ddl();
  END IF;
END $$;

-- Notes tables that have gone everywhere, so that their ids are not given again.
CREATE OR REPLACE FUNCTION hubcap.retire(table_ids text[]) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  INSERT INTO hubcap.retired (id) SELECT unnest(table_ids) EXCEPT SELECT id FROM hubcap.replicated ON CONFLICT DO NOTHING
$$;
