-- Which objects are replicated, what they need, and how other nodes find them. Of a table, this
-- covers what hubcap.describe does not: owner, grants, comments and row security.

CREATE TABLE IF NOT EXISTS hubcap.known_object (
  classid regclass,
  objid oid,
  state jsonb NOT NULL, -- what hubcap.object_state gave after the last statement
  -- Digests of the definitions that it has had, the present one last. They show a clash.
  revisions text[] NOT NULL DEFAULT '{}',
  carried boolean NOT NULL DEFAULT false, -- a replicated table has taken it along, wherever it lives
  PRIMARY KEY (classid, objid)
);

-- No kind for what is not replicated. An object on a table has that table's schema, and no owner.
CREATE OR REPLACE FUNCTION hubcap.object_entry(
  class regclass, object oid, OUT kind text, OUT name text, OUT schema_id oid, OUT rel oid, OUT owner oid, OUT acl aclitem[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  CASE class::text
  WHEN 'pg_class' THEN
    SELECT CASE WHEN relpersistence <> 'p' THEN NULL WHEN relkind IN ('r', 'p') THEN 'TABLE' WHEN relkind = 'v' THEN 'VIEW'
                WHEN relkind = 'm' THEN 'MATERIALIZED VIEW' WHEN relkind = 'S' THEN 'SEQUENCE' WHEN relkind = 'i' THEN 'INDEX' END,
      relname, relnamespace, relowner, relacl
    INTO kind, name, schema_id, owner, acl FROM pg_class WHERE oid = object;
  WHEN 'pg_proc' THEN
    SELECT 'ROUTINE', proname, pronamespace, proowner, proacl INTO kind, name, schema_id, owner, acl FROM pg_proc WHERE oid = object;
  WHEN 'pg_type' THEN
    SELECT CASE WHEN typtype = 'd' THEN 'DOMAIN' WHEN typtype IN ('e', 'c', 'r') THEN 'TYPE' END, typname, typnamespace, typowner, typacl
    INTO kind, name, schema_id, owner, acl FROM pg_type WHERE oid = object;
  WHEN 'pg_namespace' THEN
    SELECT 'SCHEMA', nspname, oid, nspowner, nspacl INTO kind, name, schema_id, owner, acl FROM pg_namespace WHERE oid = object;
  WHEN 'pg_extension' THEN
    SELECT 'EXTENSION', extname, extnamespace, extowner INTO kind, name, schema_id, owner FROM pg_extension WHERE oid = object;
  WHEN 'pg_collation' THEN
    SELECT 'COLLATION', collname, collnamespace, collowner INTO kind, name, schema_id, owner FROM pg_collation WHERE oid = object;
  WHEN 'pg_statistic_ext' THEN
    SELECT 'STATISTICS', stxname, stxnamespace, stxowner INTO kind, name, schema_id, owner FROM pg_statistic_ext WHERE oid = object;
  WHEN 'pg_trigger' THEN
    -- In 14, a partition's copy of its parent's trigger counts as internal.
    SELECT 'TRIGGER', tgname, tgrelid INTO kind, name, rel FROM pg_trigger
    WHERE oid = object AND tgname NOT IN ('hubcap_ddl_from', 'hubcap_user') AND (NOT tgisinternal OR tgparentid <> 0 AND tgconstraint = 0);
  WHEN 'pg_policy' THEN
    SELECT 'POLICY', polname, polrelid INTO kind, name, rel FROM pg_policy WHERE oid = object;
  WHEN 'pg_rewrite' THEN
    SELECT 'RULE', rulename, ev_class INTO kind, name, rel FROM pg_rewrite WHERE oid = object;
  ELSE
    RETURN;
  END CASE;
  IF rel IS NOT NULL THEN
    schema_id := (SELECT relnamespace FROM pg_class WHERE oid = rel);
  END IF;
END $$;

-- The object that this one is a part of, or else itself.
CREATE OR REPLACE FUNCTION hubcap.whole_of(INOUT class regclass, INOUT object oid)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  whole_class regclass := 'pg_class';
  whole oid;
BEGIN
  CASE class::text
  WHEN 'pg_class' THEN
    SELECT 'pg_type'::regclass, reltype INTO whole_class, whole FROM pg_class WHERE oid = object AND relkind = 'c'
    UNION ALL
    SELECT 'pg_class'::regclass, indrelid FROM pg_index JOIN pg_class t ON t.oid = indrelid WHERE indexrelid = object AND relkind <> 'm';
  WHEN 'pg_constraint' THEN
    SELECT CASE conrelid WHEN 0 THEN 'pg_type' ELSE 'pg_class' END, coalesce(nullif(conrelid, 0), contypid)
    INTO whole_class, whole FROM pg_constraint WHERE oid = object;
  WHEN 'pg_rewrite' THEN
    whole := (SELECT ev_class FROM pg_rewrite WHERE oid = object AND rulename = '_RETURN');
  WHEN 'pg_type', 'pg_proc', 'pg_cast' THEN
    -- An array, a row type, a multirange, a range's constructor.
    SELECT refclassid, refobjid INTO whole_class, whole FROM pg_depend WHERE classid = class AND objid = object AND deptype = 'i';
  ELSE
    NULL;
  END CASE;
  IF whole IS NULL THEN
    SELECT refclassid, refobjid INTO whole_class, whole FROM pg_depend WHERE classid = class AND objid = object AND deptype = 'e';
  END IF;
  IF whole IS NOT NULL THEN
    SELECT * INTO class, object FROM hubcap.whole_of(whole_class, whole);
  END IF;
END $$;

-- What the object's definition names, apart from what comes with the server.
CREATE OR REPLACE FUNCTION hubcap.object_needs(class regclass, object oid)
RETURNS TABLE (needed_class regclass, needed oid, needed_column int)
LANGUAGE plpgsql STABLE ROWS 3 SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY
    SELECT DISTINCT whole.class, whole.object, refobjsubid
    FROM (
      SELECT class::oid, object
      UNION ALL SELECT tableoid, oid FROM pg_rewrite WHERE class = 'pg_class'::regclass AND ev_class = object AND rulename = '_RETURN'
      UNION ALL SELECT tableoid, oid FROM pg_attrdef WHERE class = 'pg_class'::regclass AND adrelid = object
      UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE class = 'pg_class'::regclass AND conrelid = object
      UNION ALL SELECT class, indexrelid FROM pg_index JOIN hubcap.replicated ON relid = indrelid WHERE class = 'pg_class'::regclass AND indrelid = object
      UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE class = 'pg_type'::regclass AND contypid = object
      UNION ALL SELECT 'pg_class'::regclass, typrelid FROM pg_type WHERE class = tableoid AND oid = object) part(part_class, part),
      LATERAL (SELECT * FROM pg_depend WHERE classid = part_class AND objid = part OFFSET 0) link,
      hubcap.whole_of(refclassid, refobjid) whole
    WHERE (deptype IN ('n', 'a') OR deptype = 'i' AND classid = 'pg_class'::regclass)
      AND refobjid >= 16384 AND whole.object >= 16384 AND (whole.class, whole.object) <> (object_needs.class, object_needs.object);
END $$;

-- The same all the way down, but not through tables.
CREATE OR REPLACE FUNCTION hubcap.all_needs(class regclass, object oid)
RETURNS TABLE (needed_class regclass, needed oid, needed_column int)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
  RETURN QUERY
    WITH RECURSIVE reached AS (
      SELECT * FROM hubcap.object_needs(class, object)
      UNION
      SELECT further.* FROM reached r, hubcap.object_needs(r.needed_class, r.needed) further
      WHERE (hubcap.object_entry(r.needed_class, r.needed)).kind <> 'TABLE')
    SELECT * FROM reached;
END $$;

-- Whether `replicate` covers a schema, and a relation of this name in it if one is given.
CREATE OR REPLACE FUNCTION hubcap.is_in_scope(schema_name text, relation text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN schema_name NOT IN ('hubcap', 'information_schema') AND schema_name !~ '^pg_' AND EXISTS (
    SELECT FROM hubcap.node
    WHERE schema_name LIKE ANY (SELECT split_part(unnest(include_tables), E'\n', 1))
      AND NOT EXISTS (
        SELECT FROM unnest(exclude_tables) pattern
        WHERE schema_name || E'\n' || coalesce(relation, '') LIKE pattern));
END $$;

-- Whether a user would expect the object to be replicated, going by where it lives.
CREATE OR REPLACE FUNCTION hubcap.is_wanted(class regclass, object oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  entry record := hubcap.object_entry(class, object);
  home text := (SELECT nspname FROM pg_namespace WHERE oid = entry.schema_id);
BEGIN
  IF entry.kind IS NULL OR entry.kind = 'TABLE' THEN
    RETURN class = 'pg_class'::regclass AND EXISTS (SELECT FROM hubcap.replicated WHERE relid = object);
  ELSIF entry.rel IS NOT NULL THEN
    RETURN hubcap.is_wanted('pg_class', entry.rel);
  ELSIF entry.kind = 'EXTENSION' AND home = 'pg_catalog' THEN
    RETURN object >= 16384;
  ELSIF entry.kind = 'STATISTICS' THEN
    RETURN hubcap.is_in_scope(home, NULL) AND hubcap.is_wanted('pg_class', (SELECT stxrelid FROM pg_statistic_ext WHERE oid = object));
  ELSIF entry.kind = 'SEQUENCE' AND EXISTS (SELECT FROM hubcap.sequence_column WHERE seqid = object) THEN
    RETURN EXISTS (SELECT FROM hubcap.sequence_column WHERE seqid = object AND hubcap.is_wanted('pg_class', relid));
  END IF;
  RETURN hubcap.is_in_scope(home, CASE WHEN class = 'pg_class'::regclass THEN entry.name END);
END $$;

-- Something that the object needs and other nodes lack, in words; NULL if there is none.
CREATE OR REPLACE FUNCTION hubcap.local_need(class regclass, object oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF class = 'pg_class'::regclass AND EXISTS (SELECT FROM hubcap.replicated WHERE relid = object) THEN
    RETURN NULL;
  END IF;
  RETURN (
    SELECT min(pg_describe_object(needed_class, needed, 0)) FROM hubcap.object_needs(class, object)
    WHERE NOT EXISTS (SELECT FROM hubcap.known_object WHERE classid = needed_class AND objid = needed)
      AND NOT (needed_class = 'pg_class'::regclass AND EXISTS (SELECT FROM hubcap.replicated WHERE relid = needed))
      AND hubcap.schema_name((hubcap.object_entry(needed_class, needed)).schema_id) IS DISTINCT FROM 'hubcap'
      -- Names that only this node's rules have given.
      OR needed_class = 'pg_class'::regclass
        AND (EXISTS (SELECT FROM hubcap.renamed WHERE relid = needed) OR hubcap.column_id(needed, needed_column) LIKE '+%'));
END $$;

CREATE OR REPLACE FUNCTION hubcap.schema_name(schema_id oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT nspname::text FROM pg_namespace WHERE oid = schema_id
$$;

-- Where a state says that the object is, with the names that other objects have now. See ObjectAddress.java.
CREATE OR REPLACE FUNCTION hubcap.object_address(object oid, state jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  kind text := state ->> 'kind';
  host pg_class := (SELECT c FROM pg_class c WHERE oid = (state ->> 'table')::oid);
BEGIN
  RETURN jsonb_build_object(
    'kind', kind,
    'schema', CASE kind WHEN 'SCHEMA' THEN state ->> 'name' ELSE hubcap.schema_name(coalesce(host.relnamespace, (state ->> 'schema')::oid)) END,
    'name', state -> 'name',
    'table', host.relname,
    'tableId', (SELECT id FROM hubcap.replicated WHERE relid = CASE kind WHEN 'TABLE' THEN object ELSE host.oid END),
    'arguments', (SELECT oidvectortypes(proargtypes) FROM pg_proc WHERE kind = 'ROUTINE' AND oid = object));
END $$;

-- No object if there is none. What is found may be of another kind, such as a table for a view.
CREATE OR REPLACE FUNCTION hubcap.find_object(address jsonb, OUT class regclass, OUT object oid)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  kind text := address ->> 'kind';
  wanted name := address ->> 'name';
  home oid := (SELECT oid FROM pg_namespace WHERE nspname = (address ->> 'schema')::name);
  host oid := (SELECT oid FROM pg_class WHERE relnamespace = home AND relname = (address ->> 'table')::name);
BEGIN
  CASE kind
  WHEN 'SCHEMA' THEN SELECT tableoid, oid INTO class, object FROM pg_namespace WHERE nspname = wanted;
  WHEN 'EXTENSION' THEN SELECT tableoid, oid INTO class, object FROM pg_extension WHERE extname = wanted;
  WHEN 'TYPE', 'DOMAIN' THEN
    -- An array's name gives way to a new type.
    SELECT tableoid, oid INTO class, object FROM pg_type WHERE typnamespace = home AND typname = wanted AND typelem = 0;
  WHEN 'COLLATION' THEN SELECT tableoid, oid INTO class, object FROM pg_collation WHERE collnamespace = home AND collname = wanted;
  WHEN 'STATISTICS' THEN SELECT tableoid, oid INTO class, object FROM pg_statistic_ext WHERE stxnamespace = home AND stxname = wanted;
  WHEN 'TRIGGER' THEN SELECT tableoid, oid INTO class, object FROM pg_trigger WHERE tgrelid = host AND tgname = wanted;
  WHEN 'POLICY' THEN SELECT tableoid, oid INTO class, object FROM pg_policy WHERE polrelid = host AND polname = wanted;
  WHEN 'RULE' THEN SELECT tableoid, oid INTO class, object FROM pg_rewrite WHERE ev_class = host AND rulename = wanted;
  WHEN 'ROUTINE' THEN
    class := 'pg_proc';
    BEGIN
      object := to_regprocedure(format('%I.%I(%s)', address ->> 'schema', wanted, address ->> 'arguments'));
    EXCEPTION WHEN undefined_object OR invalid_schema_name THEN
      NULL; -- An argument's type is missing.
    END;
  ELSE SELECT tableoid, oid INTO class, object FROM pg_class WHERE relnamespace = home AND relname = wanted;
  END CASE;
END $$;
