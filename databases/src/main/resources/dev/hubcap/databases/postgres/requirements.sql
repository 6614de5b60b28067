-- What a table needs before it can be made, and how to make that.

-- Without this node's stride, since each node adds its own.
CREATE OR REPLACE FUNCTION hubcap.sequence_options(sequence oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %sCYCLE',
    coalesce(step, seqincrement), seqmin, seqmax, coalesce(start, seqstart), seqcache, CASE WHEN NOT seqcycle THEN 'NO ' END)
  FROM pg_sequence LEFT JOIN hubcap.sequence s ON seqid = seqrelid WHERE seqrelid = $1
$$;

CREATE OR REPLACE FUNCTION hubcap.collate_clause(chosen oid, of_type oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE WHEN chosen IN (0, typcollation) THEN '' ELSE ' COLLATE ' || chosen::regcollation END
  FROM pg_type WHERE oid = of_type
$$;

-- NULL for a type that comes with another, such as an array.
CREATE OR REPLACE FUNCTION hubcap.type_statement(type_id oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE t.typtype
    WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', t.oid::regtype,
      (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
       FROM pg_enum WHERE enumtypid = t.oid))
    WHEN 'd' THEN format('CREATE DOMAIN %s AS %s%s%s%s%s', t.oid::regtype,
      format_type(t.typbasetype, t.typtypmod), hubcap.collate_clause(t.typcollation, t.typbasetype),
      ' DEFAULT ' || pg_get_expr(t.typdefaultbin, 0), CASE WHEN t.typnotnull THEN ' NOT NULL' END,
      (SELECT string_agg(format(CASE WHEN convalidated THEN ' CONSTRAINT %2$I %3$s'
                                ELSE '; ALTER DOMAIN %1$s ADD CONSTRAINT %2$I %3$s' END,
                         t.oid::regtype, conname, pg_get_constraintdef(c.oid)),
                         '' ORDER BY NOT convalidated, conname)
       FROM pg_constraint c WHERE contypid = t.oid AND contype = 'c'))
    WHEN 'c' THEN (
      SELECT format('CREATE TYPE %s AS (%s)', t.oid::regtype,
        (SELECT string_agg(format('%I %s%s', attname, format_type(atttypid, atttypmod),
                           hubcap.collate_clause(attcollation, atttypid)), ', ' ORDER BY attnum)
         FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped))
      FROM pg_class c WHERE c.oid = t.typrelid AND c.relkind = 'c')
    WHEN 'r' THEN (
      SELECT format('CREATE TYPE %s AS RANGE (subtype = %s, multirange_type_name = %s%s%s)',
        t.oid::regtype, rngsubtype::regtype, rngmultitypid::regtype,
        ', collation = ' || nullif(rngcollation, 0)::regcollation,
        ', subtype_diff = ' || nullif(rngsubdiff::oid, 0)::regproc)
      FROM pg_range WHERE rngtypid = t.oid)
  END
  FROM pg_type t WHERE t.oid = type_id
$$;

-- How to make an object that a table needs. No row for what is part of another object.
CREATE OR REPLACE FUNCTION hubcap.recipe(class oid, object oid)
RETURNS TABLE (kind text, name text, owner oid, statement text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT 'SCHEMA', quote_ident(nspname), nspowner, format('CREATE SCHEMA %I', nspname)
  FROM pg_namespace WHERE class = tableoid AND oid = object
  UNION ALL
  SELECT 'EXTENSION', quote_ident(extname), extowner,
    format('CREATE EXTENSION %I SCHEMA %s', extname, extnamespace::regnamespace)
  FROM pg_extension WHERE class = tableoid AND oid = object
  UNION ALL
  SELECT 'TYPE', oid::regtype::text, typowner, hubcap.type_statement(oid)
  FROM pg_type WHERE class = tableoid AND oid = object
  UNION ALL
  SELECT 'SEQUENCE', c.oid::regclass::text, relowner, format('CREATE SEQUENCE %s AS %s %s',
    c.oid::regclass, seqtypid::regtype, hubcap.sequence_options(c.oid))
  FROM pg_class c JOIN pg_sequence ON seqrelid = c.oid WHERE class = c.tableoid AND c.oid = object
  UNION ALL
  SELECT 'FUNCTION', oid::regprocedure::text, proowner, pg_get_functiondef(oid)
  FROM pg_proc WHERE class = tableoid AND oid = object AND prokind = 'f'
  UNION ALL
  -- The column that holds an ICU locale has a different name in 14, 15 and 17.
  SELECT 'COLLATION', c.oid::regcollation::text, collowner,
    format('CREATE COLLATION %s (provider = %s, deterministic = %s, %s%s)', c.oid::regcollation,
      CASE collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
      collisdeterministic::text,
      CASE WHEN collprovider = 'c' THEN format('lc_collate = %L, lc_ctype = %L', collcollate, collctype)
      ELSE format('locale = %L', coalesce(j ->> 'colllocale', j ->> 'colliculocale', collcollate)) END,
      ', rules = ' || quote_literal(j ->> 'collicurules'))
  FROM pg_collation c, to_jsonb(c) j WHERE class = c.tableoid AND c.oid = object
$$;

CREATE OR REPLACE FUNCTION hubcap.extension_of(class oid, object oid) RETURNS oid
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT refobjid FROM pg_depend WHERE classid = class AND objid = object AND deptype = 'e'
$$;

-- What must exist before the object can be made. Other tables are not followed.
CREATE OR REPLACE FUNCTION hubcap.needs(class oid, object oid)
RETURNS TABLE (needed_class oid, needed_object oid)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF hubcap.extension_of(class, object) IS NOT NULL THEN
    RETURN QUERY SELECT 'pg_extension'::regclass::oid, hubcap.extension_of(class, object);
    RETURN;
  END IF;
  RETURN QUERY
    SELECT d.refclassid, d.refobjid FROM pg_depend d
    WHERE d.classid = class AND d.objid = object
      AND (d.deptype = 'n' OR d.deptype = 'i' AND d.classid = d.refclassid)
      -- Objects below 16384 come with the server, but the schema public can be dropped.
      AND (d.refobjid >= 16384 OR d.refclassid = 'pg_namespace'::regclass)
      AND (d.refclassid <> 'pg_class'::regclass
           OR EXISTS (SELECT FROM pg_class c WHERE c.oid = d.refobjid AND c.relkind IN ('S', 'c')))
      AND d.refclassid <> 'pg_constraint'::regclass
    UNION ALL
    SELECT c.tableoid, c.oid FROM pg_type t JOIN pg_class c ON c.oid = t.typrelid AND c.relkind = 'c'
    WHERE class = t.tableoid AND t.oid = object
    UNION ALL
    SELECT tableoid, oid FROM pg_constraint WHERE class = 'pg_type'::regclass AND contypid = object
    UNION ALL
    SELECT tableoid, oid FROM pg_constraint WHERE class = 'pg_class'::regclass AND conrelid = object
    UNION ALL
    SELECT tableoid, oid FROM pg_attrdef WHERE class = 'pg_class'::regclass AND adrelid = object
    UNION ALL
    SELECT class, indexrelid FROM pg_index WHERE class = 'pg_class'::regclass AND indrelid = object;
END $$;

-- The schemas, extensions, types, sequences, functions and collations of a table, in making order.
CREATE OR REPLACE FUNCTION hubcap.requirements(rel oid) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
  WITH RECURSIVE needed(class, object, depth) AS (
    SELECT 'pg_class'::regclass::oid, rel, 0
    UNION
    SELECT needed_class, needed_object, depth + 1 FROM needed, hubcap.needs(class, object)
    WHERE depth < 64)
  SELECT coalesce(jsonb_agg(jsonb_build_object('kind', kind, 'name', name,
    'owner', pg_get_userbyid(owner), 'statement', statement,
    'ownedByAdministrator', coalesce((hubcap.role_name(owner) -> 'administrator')::boolean, false)) ORDER BY depth DESC, kind, name), '[]')
  FROM (SELECT class, object, max(depth) AS depth FROM needed GROUP BY class, object) n,
    hubcap.recipe(class, object)
  WHERE statement IS NOT NULL AND hubcap.extension_of(class, object) IS NULL
$$;
