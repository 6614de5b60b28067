-- What DdlReplay.java calls.

-- Keeps something from one step of a statement to the next. Unlike a setting, no user's code can change it.
CREATE OR REPLACE FUNCTION hubcap.leave_note(subject text, detail text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  INSERT INTO hubcap.flag VALUES (pg_current_xact_id(), concat_ws(' ', 'note', subject, gen_random_uuid()), detail)
$$;

CREATE OR REPLACE FUNCTION hubcap.take_notes(subject text) RETURNS SETOF text
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  DELETE FROM hubcap.flag WHERE transaction_id = pg_current_xact_id() AND starts_with(name, 'note ' || subject || ' ') RETURNING detail
$$;

-- A table's owner need not have the rights that making it took. Lends the role those that it lacks
-- and Hubcap's user has, until take_back.
CREATE OR REPLACE FUNCTION hubcap.lend(role_name text, rel oid, home text, used_schemas text[], referenced oid[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  actor CONSTANT regrole := hubcap.acting_role(role_name);
  loan record;
BEGIN
  FOR loan IN
    SELECT format('GRANT %s ON SCHEMA %I TO %s', privilege, nspname, actor) AS give,
           format('REVOKE %s ON SCHEMA %I FROM %s', privilege, nspname, actor) AS take
    FROM pg_namespace n, unnest(CASE WHEN nspname = home THEN ARRAY['USAGE', 'CREATE'] ELSE ARRAY['USAGE'] END) privilege
    WHERE (nspname = home OR n.oid::regnamespace::text = ANY (used_schemas) OR n.oid IN (SELECT relnamespace FROM pg_class WHERE oid = ANY (referenced)))
      AND NOT has_schema_privilege(actor, n.oid, privilege) AND has_schema_privilege(session_user, n.oid, privilege)
    UNION ALL
    SELECT format('GRANT REFERENCES ON %s TO %s', oid::regclass, actor), format('REVOKE REFERENCES ON %s FROM %s', oid::regclass, actor)
    FROM pg_class WHERE oid IN (SELECT hubcap.family(referenced))
      AND NOT has_any_column_privilege(actor, oid, 'REFERENCES') AND pg_has_role(session_user, relowner, 'USAGE')
    UNION ALL
    SELECT format('ALTER TABLE %s OWNER TO %s', oid::regclass, actor), format('ALTER TABLE %s OWNER TO %s', oid::regclass, relowner::regrole)
    FROM pg_class WHERE oid IN (SELECT hubcap.family(ARRAY[rel]))
      AND NOT pg_has_role(actor, relowner, 'USAGE') AND pg_has_role(session_user, relowner, 'USAGE')
  LOOP
    PERFORM hubcap.run_own_ddl(loan.give);
    PERFORM hubcap.raise_flag('lent ' || loan.take);
  END LOOP;
END $$;

CREATE OR REPLACE FUNCTION hubcap.take_back() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT hubcap.run_own_ddl(statement) FROM hubcap.flags('lent') statement;
  DELETE FROM hubcap.flag WHERE transaction_id = pg_current_xact_id() AND starts_with(name, 'lent ');
$$;

-- Only a superuser can give an object to a role that may not create in its schema.
CREATE OR REPLACE FUNCTION hubcap.lend_to_heir(role_name text, home text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT hubcap.lend(role_name, NULL, home, '{}', '{}') FROM pg_roles WHERE rolname = session_user AND NOT rolsuper
$$;

-- This node's sequence for a name of the hub's. One that a column owns has followed its table to another schema.
CREATE OR REPLACE FUNCTION hubcap.own_sequence(hub_name text) RETURNS regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce((
    SELECT s.oid::regclass FROM hubcap.renamed JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = relid AND classid = refclassid
    JOIN pg_class s ON s.oid = objid AND relkind = 'S' WHERE ARRAY[hub_schema, relname::text] = parse_ident(hub_name) LIMIT 1), to_regclass(hub_name))
$$;

-- The table, or the ancestor from which it has the column. Only there can the column be renamed.
CREATE OR REPLACE FUNCTION hubcap.column_source(rel oid, column_name name) RETURNS TABLE (source oid, number int2)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE ancestor(oid) AS (SELECT rel UNION SELECT inhparent FROM ancestor JOIN pg_inherits ON inhrelid = oid)
  SELECT oid, attnum FROM ancestor JOIN pg_attribute ON attrelid = oid WHERE attname = column_name AND attinhcount = 0 LIMIT 1
$$;

-- Gives a replayed object to the role that owns it at the origin. Roles are not replicated, so
-- where that role is missing or out of reach, the object stays with the replication user.
CREATE OR REPLACE FUNCTION hubcap.hand_over(kind text, name text, owner text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM hubcap.lend_to_heir(owner, (parse_ident(name, false))[1]) WHERE kind <> 'SCHEMA';
  EXECUTE format('ALTER %s %s OWNER TO %I', kind, name, owner);
  PERFORM hubcap.take_back();
EXCEPTION WHEN insufficient_privilege OR undefined_object THEN
  -- It would lend its callers the replication user's rights. A superuser's function only loses some.
  IF kind = 'FUNCTION' AND NOT EXISTS (SELECT FROM pg_roles WHERE rolname = owner AND rolsuper) THEN
    IF (SELECT prosecdef FROM pg_proc WHERE oid = name::regprocedure) THEN
      RAISE EXCEPTION 'the SECURITY DEFINER function % must belong to the role %. On this node, run: %',
        name, quote_ident(owner), concat(
          CASE WHEN NOT EXISTS (SELECT FROM pg_roles WHERE rolname = owner) THEN format('CREATE ROLE %I; ', owner) END,
          format('GRANT %1$I TO %2$I; GRANT CREATE ON SCHEMA %3$I TO %1$I;', owner, current_user, (parse_ident(name, false))[1]))
        USING ERRCODE = 'insufficient_privilege';
    END IF;
  END IF;
END $$;
