-- Reading a table's definition from the catalog. Names come out qualified, since the path holds none.

-- RightsCheck.java asks the same of a database that does not have these functions yet.
CREATE OR REPLACE FUNCTION hubcap.key_columns(rel oid)
RETURNS TABLE (index_id oid, immediate boolean, place bigint, name name, type_name text, equality text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
@KEY_COLUMNS@
$$;

-- Where the only candidate is deferrable, its values can repeat inside a transaction.
CREATE OR REPLACE FUNCTION hubcap.key_index(rel oid) RETURNS oid
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT index_id FROM hubcap.key_columns(rel) LIMIT 1
$$;

CREATE OR REPLACE FUNCTION hubcap.table_name(rel oid) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (SELECT jsonb_build_object('schema', nspname, 'table', relname)
          FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = rel);
END $$;

CREATE OR REPLACE FUNCTION hubcap.column_names(rel oid, numbers int[]) RETURNS name[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND attnum = ANY (numbers) ORDER BY attname);
END $$;

-- The numbers of the table's columns that an index, a constraint or an expression uses.
CREATE OR REPLACE FUNCTION hubcap.columns_used(rel oid, class regclass, object oid, part int DEFAULT 0) RETURNS int[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN ARRAY(SELECT refobjsubid FROM pg_depend
               WHERE classid = class AND objid = object AND objsubid = part AND refclassid = 'pg_class'::regclass AND refobjid = rel);
END $$;

CREATE OR REPLACE FUNCTION hubcap.describe_columns(rel oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN coalesce(jsonb_agg(jsonb_build_object(
    'number', attnum,
    'name', attname,
    'type', format_type(atttypid, atttypmod),
    'collate', hubcap.collate_clause(attcollation, atttypid),
    -- From 18, NOT NULL is a constraint with a name, and may not be valid yet.
    'notNull', attnotnull AND coalesce(k.convalidated, true),
    'notNullName', CASE WHEN k.convalidated THEN k.conname END,
    'local', attislocal,
    'defaultValue', CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, rel) END,
    'generated', CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, rel) END,
    -- In 14 the column has these dependencies, and later its expression.
    'uses', CASE WHEN attgenerated = '' THEN '{}' ELSE hubcap.column_names(rel, array_remove(
      hubcap.columns_used(rel, 'pg_attrdef', d.oid) || hubcap.columns_used(rel, 'pg_class', rel, attnum), attnum::int)) END,
    'identity', CASE WHEN owned.deptype = 'i' THEN format('GENERATED %s AS IDENTITY (%s)',
      CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END,
      hubcap.sequence_options(owned.objid)) END,
    'sequence', owned.objid::regclass::text) ORDER BY attnum), '[]')
  FROM pg_attribute
  LEFT JOIN pg_attrdef d ON adrelid = rel AND adnum = attnum
  LEFT JOIN pg_constraint k ON conrelid = rel AND contype = 'n' AND conkey[1] = attnum
  LEFT JOIN LATERAL (
    SELECT objid, deptype FROM pg_depend JOIN pg_sequence ON seqrelid = objid
    WHERE classid = 'pg_class'::regclass AND refclassid = classid AND refobjid = rel
      AND refobjsubid = attnum AND deptype IN ('a', 'i')
    ORDER BY deptype DESC, objid LIMIT 1) owned ON true
  WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped;
END $$;

-- An index's definition from USING on.
CREATE OR REPLACE FUNCTION hubcap.index_body(index_id oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN substring(pg_get_indexdef(index_id)
    FROM '^CREATE (?:UNIQUE )?INDEX (?:"[^"]*"|[^ "])+ ON (?:ONLY )?(?:"[^"]*"|[^ "])+ (USING .*)$');
END $$;

-- An index counts once it is valid: when it has been built, or when every partition has its own.
CREATE OR REPLACE FUNCTION hubcap.describe_constraints(rel oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN to_jsonb(ARRAY(
    SELECT jsonb_build_object('name', conname, 'definition', pg_get_constraintdef(k.oid),
      'inherited', NOT conislocal OR conparentid <> 0,
      'indexBody', hubcap.index_body(indexrelid),
      'columns', hubcap.column_names(rel, conkey::int[] || indkey::int2[]::int[] || hubcap.columns_used(rel, 'pg_class', indexrelid)),
      'references', hubcap.table_name(nullif(confrelid, 0)),
      'referencedColumns', hubcap.column_names(confrelid, confkey))
    FROM pg_constraint k LEFT JOIN pg_index ON indexrelid = conindid AND contype <> 'f'
    WHERE conrelid = rel AND (contype IN ('p', 'u', 'x') AND indisvalid OR contype = 'c' OR contype = 'f' AND conparentid = 0)
    ORDER BY conname));
END $$;

CREATE OR REPLACE FUNCTION hubcap.describe_indexes(rel oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN to_jsonb(ARRAY(
    SELECT jsonb_build_object('name', relname,
      'definition', format('CREATE %sINDEX %I ON %s %s', CASE WHEN indisunique THEN 'UNIQUE ' END, relname, rel::regclass, body),
      'inherited', relispartition,
      'indexBody', body,
      'columns', hubcap.column_names(rel, hubcap.columns_used(rel, 'pg_class', i.oid)),
      'referencedColumns', '[]'::jsonb)
    FROM pg_index JOIN pg_class i ON i.oid = indexrelid, hubcap.index_body(i.oid) body
    WHERE indrelid = rel AND indisvalid
      AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = rel AND conindid = i.oid AND contype IN ('p', 'u', 'x'))
    ORDER BY relname));
END $$;

-- Whatever else is not as by default, each with the statement that sets it and the one that resets it.
CREATE OR REPLACE FUNCTION hubcap.describe_settings(rel oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  entry pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
BEGIN
  RETURN (
    WITH attribute AS (
      SELECT a.*, typstorage, format('ALTER COLUMN %I SET ', attname) AS setter
      FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid WHERE attrelid = rel AND attnum > 0),
    index AS (
      SELECT i.*, indisclustered FROM pg_index JOIN pg_class i ON i.oid = indexrelid WHERE indrelid = rel AND indisvalid),
    storage(code, word) AS (VALUES ('p', 'PLAIN'), ('e', 'EXTERNAL'), ('m', 'MAIN'), ('x', 'EXTENDED')),
    setting(scope, subject, index_id, set, reset) AS (
      SELECT 'TABLE', NULL::name, NULL::oid, format('SET (%I = %L)', option_name, option_value), format('RESET (%I)', option_name)
      FROM pg_options_to_table(entry.reloptions)
      UNION ALL
      SELECT 'TABLE', NULL, NULL, format('SET (toast.%I = %L)', option_name, option_value), format('RESET (toast.%I)', option_name)
      FROM pg_class, pg_options_to_table(reloptions) WHERE oid = entry.reltoastrelid
      UNION ALL
      SELECT 'TABLE', NULL, NULL, format('SET ACCESS METHOD %I', amname), 'SET ACCESS METHOD heap'
      FROM pg_am WHERE oid = entry.relam AND amname <> 'heap'
      UNION ALL
      SELECT 'INDEX', relname, NULL, format('CLUSTER ON %I', relname), 'SET WITHOUT CLUSTER' FROM index WHERE indisclustered
      UNION ALL
      SELECT 'INDEX', relname, oid, format('SET (%I = %L)', option_name, option_value), format('RESET (%I)', option_name)
      FROM index, pg_options_to_table(reloptions) WHERE relkind = 'i'
      UNION ALL
      SELECT 'INDEX', relname, oid, format('ALTER COLUMN %s SET STATISTICS %s', attnum, attstattarget), format('ALTER COLUMN %s SET STATISTICS -1', attnum)
      FROM index JOIN pg_attribute ON attrelid = oid WHERE attstattarget >= 0
      UNION ALL
      SELECT 'COLUMN', attname, NULL, setter || 'STORAGE ' || chosen.word, setter || 'STORAGE ' || usual.word
      FROM attribute JOIN storage chosen ON chosen.code = attstorage::text JOIN storage usual ON usual.code = typstorage::text
      WHERE attstorage <> typstorage
      UNION ALL
      SELECT 'COLUMN', attname, NULL, setter || 'COMPRESSION ' || CASE attcompression WHEN 'l' THEN 'lz4' ELSE 'pglz' END, setter || 'COMPRESSION default'
      FROM attribute WHERE attcompression <> ''
      UNION ALL
      SELECT 'COLUMN', attname, NULL, setter || 'STATISTICS ' || attstattarget, setter || 'STATISTICS -1' FROM attribute WHERE attstattarget >= 0
      UNION ALL
      SELECT 'COLUMN', attname, NULL, setter || format('(%I = %L)', option_name, option_value), format('ALTER COLUMN %I RESET (%I)', attname, option_name)
      FROM attribute, pg_options_to_table(attoptions))
    SELECT coalesce(jsonb_agg(jsonb_build_object('scope', scope, 'subject', subject, 'set', head || set, 'reset', head || reset)
                              ORDER BY scope, subject, set COLLATE "C"), '[]')
    FROM setting, coalesce('ALTER INDEX ' || index_id::regclass || ' ', 'ALTER TABLE ONLY ' || rel::regclass || ' ') head);
END $$;

-- TableDescription.java is the other side of this format. In PL/pgSQL, since that keeps its plans.
CREATE OR REPLACE FUNCTION hubcap.describe(rel oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
  RETURN hubcap.with_ids(rel, jsonb_build_object(
    'schema', nspname,
    'name', relname,
    'owner', pg_get_userbyid(relowner),
    'ownedByHubcap', EXISTS (SELECT FROM hubcap.node WHERE replication_user = pg_get_userbyid(relowner)),
    'ownedBySuperuser', (SELECT rolsuper FROM pg_roles WHERE oid = relowner),
    'columns', hubcap.describe_columns(rel),
    'key', key.names,
    'equality', key.equality,
    'settings', hubcap.describe_settings(rel),
    -- What each node sets for itself. A change to it earns a warning.
    'localSettings', jsonb_strip_nulls(jsonb_build_object('tablespace', nullif(reltablespace, 0), 'OF clause', nullif(reloftype, 0))),
    'partitionBy', pg_get_partkeydef(rel),
    'partitionBound', pg_get_expr(relpartbound, rel),
    'parents', to_jsonb(ARRAY(SELECT hubcap.table_name(inhparent) FROM pg_inherits WHERE inhrelid = rel ORDER BY inhseqno)),
    'constraints', hubcap.describe_constraints(rel),
    'indexes', hubcap.describe_indexes(rel),
    'requires', hubcap.requirements(rel)))
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, (
    SELECT coalesce(jsonb_agg(name ORDER BY place), '[]') AS names, coalesce(jsonb_object_agg(name, equality), '{}') AS equality
    FROM hubcap.key_columns(rel) WHERE immediate) key
  WHERE c.oid = rel;
END $$;

-- The part of a description that decides how rows read: an entry of the dictionary.
CREATE OR REPLACE FUNCTION hubcap.shape(description jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT jsonb_build_object(
    'id', coalesce(description ->> 'id', concat(description ->> 'schema', '.', description ->> 'name')),
    'schema', description -> 'schema', 'name', description -> 'name', 'key', description -> 'key',
    'columns', to_jsonb(ARRAY(
      SELECT jsonb_build_object('id', c -> 'id', 'name', c -> 'name', 'type', c -> 'type', 'generated', c ->> 'generated' IS NOT NULL,
        'equality', coalesce(description -> 'equality' ->> (c ->> 'name'), 'EXACT'))
      FROM jsonb_array_elements(description -> 'columns') c)))
$$;
