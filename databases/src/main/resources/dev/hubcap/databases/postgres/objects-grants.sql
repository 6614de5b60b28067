-- Roles, grants and default privileges. RoleName.java and Privilege.java are the other side of the formats.

-- An administrator's name may differ from node to node, so another can stand in for it.
CREATE OR REPLACE FUNCTION hubcap.role_name(role_id oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT jsonb_build_object('name', rolname, 'administrator', rolsuper OR rolname = replication_user)
    FROM pg_roles, hubcap.node WHERE oid = role_id);
END $$;

CREATE OR REPLACE FUNCTION hubcap.column_id(rel oid, column_number int) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT c ->> 'id' FROM hubcap.replicated, jsonb_array_elements(description -> 'columns') c
    WHERE column_number > 0 AND relid = rel AND (c ->> 'number')::int = column_number);
END $$;

CREATE OR REPLACE FUNCTION hubcap.column_acl(rel oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (SELECT string_agg(attnum || attacl::text, '' ORDER BY attnum) FROM pg_attribute WHERE attrelid = rel AND NOT attisdropped);
END $$;

-- The rights on an object that nobody has granted anything on.
CREATE OR REPLACE FUNCTION hubcap.initial_acl(kind text, object oid, owner oid) RETURNS aclitem[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN coalesce(
    -- The schema public, whose rights differ between 14 and 15.
    (SELECT initprivs FROM pg_init_privs WHERE kind = 'SCHEMA' AND classoid = 'pg_namespace'::regclass AND objoid = object),
    acldefault(CASE WHEN kind IN ('TABLE', 'VIEW', 'MATERIALIZED VIEW') THEN 'r' WHEN kind IN ('TYPE', 'DOMAIN') THEN 'T'
                    WHEN kind = 'SEQUENCE' THEN 's' WHEN kind = 'ROUTINE' THEN 'f' WHEN kind = 'SCHEMA' THEN 'n' END::"char", owner));
END $$;

-- One entry for each privilege, and another for its grant option. The owner has no OID here, so that
-- a new owner changes nothing. What Hubcap's user holds is each node's own affair.
CREATE OR REPLACE FUNCTION hubcap.acl_entries(acl aclitem[], owner oid, column_number int) RETURNS SETOF jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  replicator oid := (SELECT oid FROM pg_roles JOIN hubcap.node ON rolname = replication_user);
BEGIN
  RETURN QUERY
    SELECT jsonb_build_object('grantor', nullif(nullif(grantor, owner), replicator), 'grantee', nullif(grantee, owner),
      'privilege', privilege_type, 'option', option, 'column', column_number)
    FROM aclexplode(nullif(acl, '{}')), unnest(CASE WHEN is_grantable THEN '{f,t}' ELSE '{f}' END::boolean[]) option
    WHERE grantee = owner OR grantee IS DISTINCT FROM replicator;
END $$;

CREATE OR REPLACE FUNCTION hubcap.object_grants(class regclass, object oid, acl aclitem[], owner oid) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN to_jsonb(ARRAY(
    SELECT hubcap.acl_entries(acl, owner, NULL)
    UNION ALL
    SELECT hubcap.acl_entries(attacl, owner, attnum) FROM pg_attribute
    WHERE class = 'pg_class'::regclass AND attrelid = object AND attacl IS NOT NULL AND NOT attisdropped));
END $$;

-- How ALTER DEFAULT PRIVILEGES has departed from the server's own defaults.
CREATE OR REPLACE FUNCTION hubcap.default_grants() RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(jsonb_agg(entry || jsonb_build_object('creator', defaclrole, 'schema', defaclnamespace, 'objects', objects, 'denied', denied)), '[]')
  FROM pg_default_acl
  JOIN (VALUES ('r', 'r', 'TABLES'), ('S', 's', 'SEQUENCES'), ('f', 'f', 'FUNCTIONS'), ('T', 'T', 'TYPES'), ('n', 'n', 'SCHEMAS'))
    kinds(letter, acl_letter, objects) ON letter = defaclobjtype::text,
  LATERAL (SELECT CASE defaclnamespace WHEN 0 THEN acldefault(acl_letter::"char", defaclrole) END AS usual) server,
  LATERAL (
    (SELECT hubcap.acl_entries(defaclacl, defaclrole, NULL), false EXCEPT SELECT hubcap.acl_entries(usual, defaclrole, NULL), false)
    UNION ALL
    (SELECT hubcap.acl_entries(usual, defaclrole, NULL), true EXCEPT SELECT hubcap.acl_entries(defaclacl, defaclrole, NULL), true)
  ) departures(entry, denied)
  WHERE defaclnamespace = 0 OR hubcap.is_in_scope(hubcap.schema_name(defaclnamespace), NULL)
$$;

-- The entries of one list that another lacks, by name. Those whose role, column or schema has gone are moot.
CREATE OR REPLACE FUNCTION hubcap.privileges(rel oid, entries jsonb, others jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN to_jsonb(ARRAY(
    SELECT jsonb_build_object(
      'grantor', hubcap.role_name(e.grantor),
      'grantee', hubcap.role_name(e.grantee),
      'toPublic', coalesce(e.grantee = 0, false),
      'privilege', e.privilege, 'option', e.option, 'column', attname, 'columnId', hubcap.column_id(rel, e.column),
      'defaults', CASE WHEN e.objects IS NOT NULL THEN jsonb_build_object(
        'creator', hubcap.role_name(e.creator), 'schema', hubcap.schema_name(e.schema), 'objects', e.objects, 'denied', e.denied) END)
    FROM jsonb_array_elements(entries) WITH ORDINALITY listed(entry, place)
    CROSS JOIN jsonb_to_record(entry)
      e(grantor oid, grantee oid, privilege text, option boolean, "column" int, creator oid, schema oid, objects text, denied boolean)
    LEFT JOIN pg_attribute ON attrelid = rel AND attnum = e.column AND NOT attisdropped
    WHERE NOT others @> jsonb_build_array(entry) AND (e.column IS NULL OR attname IS NOT NULL)
      AND (coalesce(e.schema, 0) = 0 OR hubcap.schema_name(e.schema) IS NOT NULL)
      AND NOT EXISTS (SELECT FROM unnest(ARRAY[e.grantor, e.grantee, e.creator]) id WHERE id <> 0 AND hubcap.role_name(id) IS NULL)
    ORDER BY e.grantor IS NOT NULL, place));
END $$;

-- GRANT does not say what it was about, so this looks for rows that are no older than the transaction.
CREATE OR REPLACE FUNCTION hubcap.regranted() RETURNS TABLE (class regclass, object oid)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
  RETURN QUERY
    SELECT catalog::regclass, id FROM (
      SELECT tableoid, oid, xmin, relacl FROM pg_class UNION ALL SELECT tableoid, oid, xmin, proacl FROM pg_proc
      UNION ALL SELECT tableoid, oid, xmin, typacl FROM pg_type UNION ALL SELECT tableoid, oid, xmin, nspacl FROM pg_namespace
    ) fresh(catalog, id, writer, acl)
    LEFT JOIN LATERAL (SELECT state FROM hubcap.known_object WHERE classid = catalog AND objid = id OFFSET 0) known ON true
    WHERE acl IS NOT NULL AND age(writer) <= 0 AND CASE
      WHEN state IS NOT NULL THEN state ->> 'acl' IS DISTINCT FROM acl::text
      ELSE hubcap.is_own_write(writer) AND NOT EXISTS (SELECT FROM pg_init_privs WHERE objoid = id AND classoid = catalog AND initprivs = acl) END
    UNION
    SELECT classid, objid FROM (SELECT DISTINCT attrelid FROM pg_attribute WHERE attnum > 0 AND age(xmin) <= 0) fresh,
      LATERAL (SELECT * FROM hubcap.known_object WHERE classid = 'pg_class'::regclass AND objid = attrelid OFFSET 0) known
    WHERE state ->> 'columnAcl' IS DISTINCT FROM hubcap.column_acl(objid);
END $$;
