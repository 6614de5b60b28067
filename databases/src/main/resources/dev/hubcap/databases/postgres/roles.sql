-- Runs SQL with no more than a role's rights. SET ROLE will not do, since code can undo it; inside a
-- SECURITY DEFINER function it cannot. See RoleRunner.java and docs/rights.md.

-- The role that acts here for the one of this name at the origin.
CREATE OR REPLACE FUNCTION hubcap.acting_role(role_name text) RETURNS oid
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted oid := (SELECT oid FROM pg_roles WHERE rolname = role_name);
BEGIN
  IF wanted IS NULL THEN
    RAISE EXCEPTION 'role % does not exist here, and Hubcap does not replicate roles. On this node, run: CREATE ROLE %;%',
      quote_ident(role_name), quote_ident(role_name),
      (SELECT CASE WHEN rolsuper THEN '' ELSE format(' GRANT %I TO %I;', role_name, rolname) END FROM pg_roles WHERE rolname = session_user)
      USING ERRCODE = 'undefined_object';
  ELSIF pg_has_role(session_user, wanted, 'USAGE') THEN
    RETURN wanted;
  ELSIF (SELECT rolsuper FROM pg_roles WHERE oid = wanted) THEN
    -- A superuser gains nothing by Hubcap's rights, whereas Hubcap's user must not gain a superuser's.
    RETURN (SELECT oid FROM pg_roles WHERE rolname = session_user);
  END IF;
  RAISE EXCEPTION 'Hubcap''s user lacks the rights of role %. On this node, run: GRANT % TO %;',
    quote_ident(role_name), quote_ident(role_name), quote_ident(session_user) USING ERRCODE = 'insufficient_privilege';
END $$;

-- Runs DDL that the event triggers are to pass over, whether or not they are passing over it already.
CREATE OR REPLACE FUNCTION hubcap.run_own_ddl(statement text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF hubcap.has_flag('own ddl') THEN
    EXECUTE statement;
  ELSE
    PERFORM hubcap.begin_own_ddl();
    EXECUTE statement;
    PERFORM hubcap.end_own_ddl();
  END IF;
END $$;

-- Names a function that lends the role's rights. Its owner could alter it, so it is temporary, which
-- puts it out of other sessions' reach, and is checked before each call.
CREATE OR REPLACE FUNCTION hubcap.runner(actor oid) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  name CONSTANT text := 'pg_temp.hubcap_as_' || actor;
  signature CONSTANT text := name || '(text[], text[], text, boolean)';
  body CONSTANT text := $body$
    DECLARE
      statement text;
      written bigint;
    BEGIN
      PERFORM pg_catalog.set_config('search_path', $3, true);
      FOREACH statement IN ARRAY $1 LOOP
        IF $4 THEN
          RETURN QUERY EXECUTE statement USING $2;
        ELSE
          EXECUTE statement USING $2;
          GET DIAGNOSTICS written = ROW_COUNT;
          RETURN NEXT ARRAY[written::pg_catalog.text];
        END IF;
      END LOOP;
    END$body$;
BEGIN
  IF NOT EXISTS (
    SELECT FROM pg_proc WHERE oid = to_regprocedure(signature) AND proowner = actor AND prosecdef AND prosrc = body
      AND provolatile = 'v' AND proconfig = '{"search_path=pg_catalog, pg_temp"}' AND prorettype = 'text[]'::regtype)
  THEN
    PERFORM hubcap.run_own_ddl(format(
      'DROP ROUTINE IF EXISTS %1$s CASCADE; CREATE FUNCTION %1$s RETURNS SETOF text[]
       LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %2$L', signature, body));
    -- Default privileges may have granted it to anyone.
    PERFORM hubcap.run_own_ddl(format('REVOKE ALL ON FUNCTION %1$s FROM PUBLIC%2$s; ALTER FUNCTION %1$s OWNER TO %3$s',
      signature,
      (SELECT string_agg(', ' || grantee::regrole, '') FROM pg_proc, aclexplode(proacl)
       WHERE oid = to_regprocedure(signature) AND grantee NOT IN (0, proowner)),
      actor::regrole));
  END IF;
  RETURN name;
END $$;

-- Two calls give consecutive numbers only if this transaction wrote nothing between them.
CREATE OR REPLACE FUNCTION hubcap.count_writes() RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  command cid;
BEGIN
  INSERT INTO hubcap.flag VALUES (pg_current_xact_id(), gen_random_uuid()) RETURNING cmin INTO command;
  RETURN command::text;
END $$;

CREATE OR REPLACE FUNCTION hubcap.temporary_objects() RETURNS oid[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN ARRAY(SELECT objid FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = pg_my_temp_schema());
END $$;

-- Whether a trigger that can run a user's code could be waiting for the commit. One that is waiting
-- cannot be disabled. Other checks may stay deferred, as a large transaction can need.
CREATE OR REPLACE FUNCTION hubcap.may_defer_code() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM pg_trigger
    WHERE tgdeferrable AND (tgenabled IN ('A', 'R') OR current_setting('session_replication_role') <> 'replica')
      AND (SELECT relnamespace FROM pg_class WHERE oid = tgrelid) <> 'hubcap'::regnamespace
      AND NOT (tgfoid = 'unique_key_recheck'::regproc
               AND EXISTS (SELECT FROM pg_index WHERE indexrelid = tgconstrindid AND indexprs IS NULL AND indpred IS NULL)));
END $$;

-- Runs the statements, which see the arguments as $1. Returns their rows, each one text array, or else
-- each statement's row count. Nothing that they leave in the session outlasts the call.
-- A table that forces row security on its owner can be named, to lift that meanwhile.
CREATE OR REPLACE FUNCTION hubcap.run_as(
  role_name text, path text, statements text[], arguments text[], returns_rows boolean, unforced oid DEFAULT NULL)
RETURNS SETOF text[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  most_rounds CONSTANT int := 10;
  actor CONSTANT oid := hubcap.acting_role(role_name);
  runner CONSTANT text := hubcap.runner(actor);
  temporaries CONSTANT oid[] := hubcap.temporary_objects();
  settings CONSTANT jsonb := (SELECT jsonb_object_agg(name, setting) FROM pg_settings WHERE context IN ('user', 'superuser'));
  forced CONSTANT regclass := (
    SELECT oid FROM pg_class WHERE oid = unforced AND relowner = actor AND relrowsecurity AND relforcerowsecurity
      AND NOT (SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE oid = actor));
  writes bigint;
BEGIN
  IF forced IS NOT NULL THEN
    PERFORM hubcap.run_own_ddl(format('ALTER TABLE ONLY %s NO FORCE ROW LEVEL SECURITY', forced));
  END IF;
  -- Prepared statements outlast even a call that failed.
  DEALLOCATE ALL;
  writes := hubcap.count_writes();
  RETURN QUERY EXECUTE format('SELECT * FROM %s($1, $2, $3, $4)', runner) USING statements, arguments, path, returns_rows;
  PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', false);
  -- A deferred trigger would fire at commit, as Hubcap's user. One that fires can defer another.
  FOR round IN 0..most_rounds LOOP
    EXIT WHEN hubcap.count_writes() = writes + 1 OR NOT hubcap.may_defer_code();
    IF round = most_rounds THEN
      RAISE EXCEPTION 'deferred triggers of role % keep deferring others', actor::regrole USING ERRCODE = 'triggered_action_exception';
    END IF;
    writes := hubcap.count_writes();
    EXECUTE format('SELECT FROM %s($1, NULL, $2, false)', hubcap.runner(actor)) USING ARRAY['SET CONSTRAINTS ALL IMMEDIATE'], path;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', false);
  END LOOP;
  -- A cursor WITH HOLD would run at commit, too.
  EXECUTE 'CLOSE ALL; DEALLOCATE ALL; UNLISTEN *; SET CONSTRAINTS ALL DEFERRED';
  -- One that looks unchanged may hide a SET behind a SET LOCAL. Apply's own time limits are local.
  PERFORM set_config(name, settings ->> name, false) FROM pg_settings
  WHERE setting <> settings ->> name OR source = 'session' AND settings ? name AND name !~ '^(transaction_|(lock|statement)_timeout)';
  IF NOT temporaries @> hubcap.temporary_objects() THEN
    DISCARD TEMP;
  END IF;
  IF forced IS NOT NULL THEN
    PERFORM hubcap.run_own_ddl(format('ALTER TABLE ONLY %s FORCE ROW LEVEL SECURITY', forced));
  END IF;
END $$;
