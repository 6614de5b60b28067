-- Reading objects from the catalog.

CREATE OR REPLACE FUNCTION hubcap.aggregate_statement(routine oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('CREATE OR REPLACE AGGREGATE %s.%I(%s) (%s)', pronamespace::regnamespace, proname,
    coalesce(nullif(pg_get_function_arguments(routine), ''), '*'),
    concat_ws(', ',
      (SELECT string_agg(format('%s = %s.%I', part, f.pronamespace::regnamespace, f.proname), ', ' ORDER BY part)
       FROM (VALUES ('sfunc', aggtransfn), ('finalfunc', aggfinalfn), ('combinefunc', aggcombinefn), ('serialfunc', aggserialfn),
         ('deserialfunc', aggdeserialfn), ('msfunc', aggmtransfn), ('minvfunc', aggminvtransfn), ('mfinalfunc', aggmfinalfn)) parts(part, id)
       JOIN pg_proc f ON f.oid = id),
      'stype = ' || aggtranstype::regtype, 'sspace = ' || nullif(aggtransspace, 0), 'initcond = ' || quote_literal(agginitval),
      'mstype = ' || nullif(aggmtranstype, 0)::regtype, 'msspace = ' || nullif(aggmtransspace, 0), 'minitcond = ' || quote_literal(aggminitval),
      CASE WHEN aggfinalextra THEN 'finalfunc_extra' END, CASE WHEN aggmfinalextra THEN 'mfinalfunc_extra' END,
      'finalfunc_modify = ' || CASE aggfinalmodify WHEN 'r' THEN 'read_only' WHEN 's' THEN 'shareable' ELSE 'read_write' END,
      'mfinalfunc_modify = ' || CASE aggmfinalmodify WHEN 'r' THEN 'read_only' WHEN 's' THEN 'shareable' ELSE 'read_write' END,
      (SELECT format('sortop = OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname) FROM pg_operator WHERE oid = aggsortop),
      'parallel = ' || CASE proparallel WHEN 's' THEN 'safe' WHEN 'r' THEN 'restricted' END,
      CASE aggkind WHEN 'h' THEN 'hypothetical' END))
  FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid WHERE aggfnoid = routine
$$;

CREATE OR REPLACE FUNCTION hubcap.policy_statement(policy oid, replaces boolean) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT concat(
    format('%s POLICY %I ON %s', CASE WHEN replaces THEN 'ALTER' ELSE 'CREATE' END, polname, polrelid::regclass),
    CASE WHEN NOT replaces THEN concat(CASE WHEN NOT polpermissive THEN ' AS RESTRICTIVE' END, ' FOR ',
      CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END) END,
    ' TO ', (SELECT string_agg(CASE id WHEN 0 THEN 'PUBLIC' ELSE id::regrole::text END, ', ' ORDER BY place)
             FROM unnest(polroles) WITH ORDINALITY roles(id, place)),
    ' USING (' || pg_get_expr(polqual, polrelid) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')')
  FROM pg_policy WHERE oid = policy
$$;

-- The statement that makes an object. NULL for a table, and for what comes with one.
CREATE OR REPLACE FUNCTION hubcap.object_statement(kind text, object oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  CASE kind
  WHEN 'SCHEMA' THEN RETURN 'CREATE SCHEMA ' || object::regnamespace;
  WHEN 'EXTENSION' THEN
    -- Each version of the server has default versions of its own.
    RETURN (SELECT concat(format('CREATE EXTENSION %I SCHEMA %s', extname, extnamespace::regnamespace),
              ' VERSION ' || quote_literal(nullif(extversion, default_version)))
            FROM pg_extension LEFT JOIN pg_available_extensions ON name = extname WHERE oid = object);
  WHEN 'TYPE', 'DOMAIN' THEN RETURN hubcap.type_statement(object);
  WHEN 'COLLATION' THEN RETURN (SELECT statement FROM hubcap.recipe('pg_collation'::regclass, object));
  WHEN 'ROUTINE' THEN RETURN coalesce(hubcap.aggregate_statement(object), pg_get_functiondef(object));
  WHEN 'STATISTICS' THEN RETURN pg_get_statisticsobjdef(object);
  WHEN 'INDEX' THEN RETURN pg_get_indexdef(object);
  WHEN 'POLICY' THEN RETURN hubcap.policy_statement(object, false);
  WHEN 'RULE' THEN RETURN regexp_replace(pg_get_ruledef(object), '^CREATE', 'CREATE OR REPLACE');
  WHEN 'TRIGGER' THEN
    RETURN (SELECT regexp_replace(pg_get_triggerdef(oid), '^CREATE TRIGGER', 'CREATE OR REPLACE TRIGGER')
            FROM pg_trigger WHERE oid = object AND tgparentid = 0);
  WHEN 'SEQUENCE' THEN
    RETURN (SELECT format('CREATE SEQUENCE %s AS %s %s', object::regclass, seqtypid::regtype, hubcap.sequence_options(object))
            FROM pg_sequence WHERE seqrelid = object
              AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = object AND deptype = 'i'));
  WHEN 'VIEW', 'MATERIALIZED VIEW' THEN
    RETURN (SELECT format(CASE relkind WHEN 'v' THEN 'CREATE OR REPLACE VIEW %s%s AS%s' ELSE 'CREATE MATERIALIZED VIEW %s%s AS%s WITH NO DATA' END,
              object::regclass,
              (SELECT ' WITH (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')' FROM pg_options_to_table(reloptions)),
              rtrim(pg_get_viewdef(object), ';'))
            FROM pg_class WHERE oid = object);
  ELSE RETURN NULL;
  END CASE;
END $$;

-- Changes when the object is replaced, and not when anything is renamed. NULL if it cannot be replaced.
CREATE OR REPLACE FUNCTION hubcap.object_print(kind text, object oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  CASE kind
  WHEN 'ROUTINE' THEN
    RETURN (SELECT md5(concat(to_jsonb(p) - '{proname, pronamespace, proowner, proacl, prosupport}'::text[], prosupport::oid,
              aggtransfn::oid, aggfinalfn::oid, aggcombinefn::oid, aggserialfn::oid, aggdeserialfn::oid, aggmtransfn::oid,
              aggminvtransfn::oid, aggmfinalfn::oid, (SELECT jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(a)) WHERE key !~ 'fn')))
            FROM pg_proc p LEFT JOIN pg_aggregate a ON aggfnoid = p.oid WHERE p.oid = object);
  WHEN 'VIEW' THEN
    RETURN (SELECT md5(concat(ev_action, reloptions)) FROM pg_rewrite JOIN pg_class c ON c.oid = ev_class
            WHERE ev_class = object AND rulename = '_RETURN');
  WHEN 'TRIGGER' THEN
    RETURN (SELECT md5((to_jsonb(t) - 'tgname' - 'tgenabled')::text) FROM pg_trigger t WHERE oid = object AND tgparentid = 0 AND tgconstraint = 0);
  WHEN 'POLICY' THEN RETURN (SELECT md5((to_jsonb(p) - 'polname')::text) FROM pg_policy p WHERE oid = object);
  WHEN 'RULE' THEN RETURN (SELECT md5((to_jsonb(r) - 'rulename' - 'ev_enabled')::text) FROM pg_rewrite r WHERE oid = object);
  ELSE RETURN NULL;
  END CASE;
END $$;

-- An enum's values, a composite's attributes, a domain's constraints or a view's columns. Each has a
-- key that outlasts a rename, and its definition. A domain's constraint changes only by being validated.
CREATE OR REPLACE FUNCTION hubcap.object_members(kind text, object oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  rel oid := CASE WHEN kind LIKE '%VIEW' THEN object END;
BEGIN
  IF kind = 'DOMAIN' THEN
    RETURN to_jsonb(ARRAY(
      SELECT jsonb_build_object('word', 'CONSTRAINT', 'key', oid, 'name', conname, 'print', convalidated, 'definition', pg_get_constraintdef(oid))
      FROM pg_constraint WHERE contypid = object AND contype = 'c' ORDER BY oid));
  ELSIF kind = 'TYPE' THEN
    rel := (SELECT typrelid FROM pg_type WHERE oid = object);
  END IF;
  IF rel IS NULL THEN
    RETURN '[]';
  ELSIF rel = 0 THEN
    RETURN to_jsonb(ARRAY(
      SELECT jsonb_build_object('word', 'VALUE', 'key', oid, 'name', enumlabel, 'definition', coalesce(
        'AFTER ' || quote_literal(lag(enumlabel) OVER sorted), 'BEFORE ' || quote_literal(lead(enumlabel) OVER sorted)))
      FROM pg_enum WHERE enumtypid = object WINDOW sorted AS (ORDER BY enumsortorder) ORDER BY enumsortorder));
  END IF;
  RETURN to_jsonb(ARRAY(
    SELECT jsonb_build_object('word', CASE kind WHEN 'TYPE' THEN 'ATTRIBUTE' ELSE 'COLUMN' END, 'key', attnum, 'name', attname,
      'print', concat_ws(' ', atttypid, atttypmod, attcollation),
      'definition', format_type(atttypid, atttypmod) || hubcap.collate_clause(attcollation, atttypid))
    FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped ORDER BY attnum));
END $$;

-- What ALTER sets, where it is not the default: for each, the clause that sets it and the one that undoes it.
CREATE OR REPLACE FUNCTION hubcap.object_clauses(kind text, object oid) RETURNS TABLE (setting text, clause text, undo text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  CASE kind
  WHEN 'TABLE' THEN RETURN QUERY
    SELECT word, word || ' ROW LEVEL SECURITY', opposite || ' ROW LEVEL SECURITY'
    FROM pg_class, LATERAL (VALUES (relrowsecurity, 'ENABLE', 'DISABLE'), (relforcerowsecurity, 'FORCE', 'NO FORCE')) s(is_set, word, opposite)
    WHERE oid = object AND is_set;
  WHEN 'SEQUENCE' THEN RETURN QUERY
    SELECT 'options', format('AS %s %s', seqtypid::regtype, hubcap.sequence_options(object)), NULL FROM pg_sequence
    WHERE seqrelid = object AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = object AND deptype = 'i')
    UNION ALL
    SELECT 'column', format('OWNED BY %s.%I', attrelid::regclass, attname), 'OWNED BY NONE'
    FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE classid = 'pg_class'::regclass AND objid = object AND refclassid = classid AND deptype = 'a';
  WHEN 'DOMAIN' THEN RETURN QUERY
    SELECT 'default', 'SET DEFAULT ' || pg_get_expr(typdefaultbin, 0), 'DROP DEFAULT' FROM pg_type WHERE oid = object AND typdefaultbin IS NOT NULL
    UNION ALL SELECT 'not null', 'SET NOT NULL', 'DROP NOT NULL' FROM pg_type WHERE oid = object AND typnotnull;
  WHEN 'VIEW' THEN RETURN QUERY
    SELECT adnum::text, format('ALTER COLUMN %I SET DEFAULT %s', attname, pg_get_expr(adbin, adrelid)), format('ALTER COLUMN %I DROP DEFAULT', attname)
    FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum WHERE adrelid = object;
  WHEN 'MATERIALIZED VIEW', 'INDEX' THEN RETURN QUERY
    SELECT option_name, format('SET (%I = %L)', option_name, option_value), format('RESET (%I)', option_name)
    FROM pg_class, pg_options_to_table(reloptions) WHERE oid = object;
  WHEN 'STATISTICS' THEN RETURN QUERY
    SELECT 'target', 'SET STATISTICS ' || stxstattarget, 'SET STATISTICS -1' FROM pg_statistic_ext WHERE oid = object AND stxstattarget >= 0;
  -- Only whether it fires for this node's own writes. On apply it would repeat what the origin did.
  WHEN 'TRIGGER' THEN RETURN QUERY SELECT 'enabled', 'DISABLE', 'ENABLE' FROM pg_trigger WHERE oid = object AND tgenabled IN ('D', 'R');
  WHEN 'RULE' THEN RETURN QUERY SELECT 'enabled', 'DISABLE', 'ENABLE' FROM pg_rewrite WHERE oid = object AND ev_enabled IN ('D', 'R');
  ELSE NULL;
  END CASE;
END $$;

-- What each node sets for itself. A change to it earns a warning.
CREATE OR REPLACE FUNCTION hubcap.object_local_settings(class regclass, object oid, kind text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  settings jsonb := '{}';
BEGIN
  IF kind IN ('TRIGGER', 'RULE') THEN
    settings := jsonb_build_object('firing on apply', coalesce(
      (SELECT true FROM pg_trigger WHERE class = tableoid AND oid = object AND tgenabled IN ('A', 'R')),
      (SELECT true FROM pg_rewrite WHERE class = tableoid AND oid = object AND ev_enabled IN ('A', 'R'))));
  ELSIF kind IN ('MATERIALIZED VIEW', 'INDEX') THEN
    SELECT jsonb_build_object('tablespace', nullif(reltablespace, 0),
      'access method', (SELECT amname FROM pg_am WHERE oid = relam AND amname <> 'heap' AND relkind = 'm'),
      'clustering', (SELECT indexrelid FROM pg_index WHERE indrelid = object AND indisclustered),
      'column settings', (
        SELECT jsonb_object_agg(attnum, concat_ws(' ', attstorage, attcompression, attstattarget, attoptions))
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = object AND attnum > 0
          AND (attstattarget >= 0 OR relkind = 'm' AND (attstorage <> typstorage OR attcompression <> '' OR attoptions IS NOT NULL))))
    INTO settings FROM pg_class WHERE oid = object;
  ELSIF kind = 'EXTENSION' THEN
    SELECT jsonb_build_object('members', sum(objid::bigint)) INTO settings FROM pg_depend WHERE refclassid = class AND refobjid = object AND deptype = 'e';
  END IF;
  RETURN jsonb_strip_nulls(settings || jsonb_build_object('dependence on an extension',
    (SELECT array_agg(refobjid) FROM pg_depend WHERE classid = class AND objid = object AND deptype = 'x')));
END $$;

-- All that a later statement is compared with. It names other objects by OID wherever their renaming would mislead.
CREATE OR REPLACE FUNCTION hubcap.object_state(class regclass, object oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  entry record := hubcap.object_entry(class, object);
  kind text := entry.kind;
  clauses jsonb := (SELECT coalesce(jsonb_object_agg(setting, ARRAY[clause, undo]), '{}') FROM hubcap.object_clauses(kind, object));
  -- An index and a column's sequence change hands with their table, and an extension never does.
  follows boolean := kind IN ('INDEX', 'EXTENSION') OR kind = 'SEQUENCE' AND (clauses ? 'column' OR NOT clauses ? 'options');
BEGIN
  RETURN jsonb_build_object(
    'kind', kind, 'name', entry.name, 'schema', entry.schema_id, 'table', entry.rel,
    'owner', CASE WHEN NOT follows THEN entry.owner END,
    'acl', entry.acl::text,
    'columnAcl', CASE WHEN class = 'pg_class'::regclass THEN hubcap.column_acl(object) END,
    'grants', hubcap.object_grants(class, object, coalesce(entry.acl, hubcap.initial_acl(kind, object, entry.owner)), entry.owner),
    'print', hubcap.object_print(kind, object),
    'members', hubcap.object_members(kind, object),
    'clauses', clauses,
    'local', hubcap.object_local_settings(class, object, kind),
    'version', (SELECT extversion FROM pg_extension WHERE kind = 'EXTENSION' AND oid = object),
    'file', CASE WHEN kind IN ('SEQUENCE', 'MATERIALIZED VIEW') THEN pg_relation_filenode(object) END);
END $$;

-- The comments on an object and its parts. With a part given, its comment even if that is NULL.
CREATE OR REPLACE FUNCTION hubcap.object_comments(class regclass, object oid, part_class oid, part oid, part_column int) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  rel oid := CASE class::text WHEN 'pg_class' THEN object WHEN 'pg_type' THEN (SELECT typrelid FROM pg_type WHERE oid = object) END;
BEGIN
  RETURN to_jsonb(ARRAY(
    SELECT jsonb_build_object('part', word, 'name', name, 'columnId', hubcap.column_id(rel, sub), 'text', description)
    FROM (
      SELECT NULL, NULL::name, class::oid, object, 0
      UNION ALL SELECT 'COLUMN', attname, 'pg_class'::regclass, rel, attnum FROM pg_attribute WHERE attrelid = rel AND attnum > 0
      UNION ALL SELECT 'CONSTRAINT', conname, tableoid, oid, 0 FROM pg_constraint WHERE conrelid = nullif(rel, 0) AND contype <> 'n'
      UNION ALL SELECT 'CONSTRAINT', conname, tableoid, oid, 0 FROM pg_constraint WHERE class = 'pg_type'::regclass AND contypid = object AND contype <> 'n'
      UNION ALL SELECT 'INDEX', relname, i.tableoid, i.oid, 0
        FROM hubcap.replicated JOIN pg_index ON indrelid = relid JOIN pg_class i ON i.oid = indexrelid WHERE relid = rel
    ) parts(word, name, its_class, id, sub)
    LEFT JOIN LATERAL (SELECT description FROM pg_description WHERE objoid = id AND classoid = its_class AND objsubid = sub OFFSET 0) d ON true
    -- An extension and the server's own schema bring their comments.
    WHERE CASE WHEN part IS NULL THEN description IS NOT NULL AND class <> 'pg_extension'::regclass AND object >= 16384
          ELSE (its_class, id, sub) = (part_class, part, part_column) END));
END $$;
