-- What the configuration says of DDL on this node. DdlPolicy.java writes it.

CREATE TABLE IF NOT EXISTS hubcap.ddl_policy (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  may_issue boolean NOT NULL DEFAULT true,
  sent_tags bytea[] NOT NULL DEFAULT '{}',
  reshapes jsonb NOT NULL DEFAULT '[]',
  reshaped_tables text[] NOT NULL DEFAULT '{}', -- LIKE patterns, as in hubcap.node
  partial_tables text[] NOT NULL DEFAULT '{}', -- those of which this node has only some rows
  user_tables text[] NOT NULL DEFAULT '{}' -- those whose writers' names are recorded
);
INSERT INTO hubcap.ddl_policy DEFAULT VALUES ON CONFLICT DO NOTHING;

-- The hub's names for tables that have others here. BorrowedNames.java goes by them.
CREATE TABLE IF NOT EXISTS hubcap.renamed (
  relid oid PRIMARY KEY,
  hub_schema text NOT NULL,
  hub_table text NOT NULL,
  hub_columns jsonb NOT NULL -- by their names here
);

CREATE OR REPLACE FUNCTION hubcap.note_hub_names(rel oid, schema_name text, table_name text, columns jsonb) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  DELETE FROM hubcap.renamed WHERE relid = rel;
  INSERT INTO hubcap.renamed SELECT rel, schema_name, table_name, columns
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid = rel AND (nspname <> schema_name OR relname <> table_name OR columns <> '{}');
$$;

CREATE OR REPLACE FUNCTION hubcap.save_ddl_policy(
  may_issue boolean, sent_tags text[], reshapes jsonb, reshaped_tables text[], partial_tables text[], user_tables text[])
RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  UPDATE hubcap.ddl_policy SET may_issue = $1, reshapes = $3, reshaped_tables = $4, partial_tables = $5, user_tables = $6,
    sent_tags = ARRAY(SELECT ltrim(decode(tag, 'hex'), decode('00', 'hex')) FROM unnest($2) tag);
  SELECT hubcap.keep_triggers(relid) FROM hubcap.replicated;
$$;

CREATE OR REPLACE FUNCTION hubcap.tag_transaction(tag bytea) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  sent boolean := (SELECT ltrim(tag, decode('00', 'hex')) = ANY (sent_tags) FROM hubcap.ddl_policy);
BEGIN
  IF tag IS NULL OR length(tag) NOT BETWEEN 1 AND 2000 THEN
    RAISE EXCEPTION 'a tag has 1 to 2000 bytes' USING ERRCODE = 'invalid_parameter_value',
      HINT = $hint$For example: SELECT hubcap.tag_transaction('\x80')$hint$;
  END IF;
  -- Its rows would travel without its DDL.
  IF sent AND hubcap.has_flag('tagged') THEN
    RAISE EXCEPTION 'this transaction has a tag that keeps it on this node, and cannot take one that is sent'
      USING ERRCODE = 'invalid_parameter_value', HINT = 'Use a transaction for each tag.';
  END IF;
  INSERT INTO hubcap.flag SELECT pg_current_xact_id(), 'tagged' WHERE NOT sent ON CONFLICT DO NOTHING;
  PERFORM hubcap.emit('tag', encode(tag, 'hex'));
END $$;

CREATE OR REPLACE FUNCTION hubcap.is_applying() RETURNS boolean
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT pg_replication_origin_session_is_setup() AND session_user = replication_user FROM hubcap.node
$$;

CREATE OR REPLACE FUNCTION hubcap.stays_local() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN hubcap.has_flag('tagged') OR hubcap.is_applying();
END $$;

-- Refuses a command that would be sent, if this node may not issue it. The table is NULL for other objects.
CREATE OR REPLACE FUNCTION hubcap.require_may_issue(command text, rel oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  policy hubcap.ddl_policy := (SELECT p FROM hubcap.ddl_policy p);
  locally CONSTANT text := $hint$ To change this node alone, run: BEGIN; SELECT hubcap.tag_transaction('\x80'); the statement; COMMIT;$hint$;
  reshaped text;
BEGIN
  IF NOT policy.may_issue THEN
    RAISE EXCEPTION 'node % may not issue %: it is not in replicate.ddl-from', (SELECT name FROM hubcap.node), command
      USING ERRCODE = 'feature_not_supported', HINT = 'Run it on a node that is.' || locally;
  END IF;
  SELECT format('%I.%I', description ->> 'schema', description ->> 'name') INTO reshaped FROM hubcap.replicated
  WHERE relid = rel AND (relid IN (SELECT relid FROM hubcap.renamed)
    OR concat(description ->> 'schema', chr(10), description ->> 'name') LIKE ANY (policy.reshaped_tables));
  IF FOUND THEN
    RAISE EXCEPTION 'node % may not issue % on table %: its rules make that table differ from the hub''s',
      (SELECT name FROM hubcap.node), command, reshaped
      USING ERRCODE = 'feature_not_supported', HINT = 'Run it on the hub.' || locally;
  END IF;
END $$;

-- Emptying a part here would empty the whole elsewhere.
CREATE OR REPLACE FUNCTION hubcap.is_partial(rel oid) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT EXISTS (
    SELECT FROM hubcap.ddl_policy, hubcap.replicated LEFT JOIN hubcap.renamed USING (relid)
    WHERE relid = rel AND concat(coalesce(hub_schema, description ->> 'schema'), chr(10), coalesce(hub_table, description ->> 'name'))
      LIKE ANY (partial_tables))
$$;

CREATE OR REPLACE FUNCTION hubcap.on_truncate() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT hubcap.stays_local() THEN
    PERFORM hubcap.require_may_issue('TRUNCATE', CASE WHEN hubcap.is_partial(tg_relid) THEN tg_relid END);
  END IF;
  RETURN NULL;
END $$;

-- Every step of DDL leaves the node through here.
CREATE OR REPLACE FUNCTION hubcap.send_steps(command text, steps jsonb) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT hubcap.require_may_issue(command, (step ->> 'relid')::oid) FROM jsonb_array_elements(steps) step;
  SELECT hubcap.emit('user', session_user) WHERE jsonb_array_length(steps) > 0;
  SELECT hubcap.emit('ddl', jsonb_build_object('command', command, 'steps', steps)::text)
  WHERE jsonb_array_length(steps) > 0;
$$;
