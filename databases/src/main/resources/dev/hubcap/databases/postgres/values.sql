-- Values that DDL works out. The log does not show them, so they go through the outbox.

-- SQL for a column as its type's output function writes it; a cast to text can differ from that.
CREATE OR REPLACE FUNCTION hubcap.text_of(column_name text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format($sql$(CASE WHEN num_nulls(t.%1$I) = 0 THEN format('%%s', t.%1$I) END COLLATE "C")$sql$, column_name)
$$;

-- What the other nodes put in an added column, so that they do not work out its default again: a JSON
-- string or null. It is no row's own value, which rules might keep from a spoke. NULL if there is no row.
CREATE OR REPLACE FUNCTION hubcap.fill(rel oid, column_name name) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  leaf record;
  fill text;
BEGIN
  SELECT c.oid, atthasmissing, array_to_string(attmissingval, '') AS missing, format_type(atttypid, atttypmod) AS type_name,
    typtype = 'd' AS is_domain, CASE WHEN adbin::text ~ '^[{]CONST' THEN pg_get_expr(adbin, c.oid) END AS constant
  INTO leaf
  FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attname = column_name JOIN pg_type t ON t.oid = atttypid
  LEFT JOIN pg_attrdef ON adrelid = c.oid AND adnum = attnum
  WHERE c.oid IN (SELECT hubcap.family(ARRAY[rel])) AND relkind = 'r' AND relpersistence <> 't' AND attgenerated = ''
    AND (atthasmissing OR pg_relation_size(c.oid) > 0)
  ORDER BY hubcap.depth(c.oid), c.oid LIMIT 1;
  IF NOT FOUND THEN
    RETURN NULL;
  ELSIF leaf.atthasmissing THEN
    fill := leaf.missing;
  ELSIF hubcap.has_flag('rewritten ' || leaf.oid) AND starts_with(leaf.constant, '''') THEN
    -- Between the quotes is the value's text. Reading it as its type could run a domain's checks.
    EXECUTE 'SELECT ' || substring(leaf.constant FROM $re$^'(?:[^']|'')*'$re$) INTO fill;
  ELSIF hubcap.has_flag('rewritten ' || leaf.oid) AND (leaf.constant IS NOT NULL OR leaf.is_domain) THEN
    BEGIN
      SELECT value INTO fill FROM hubcap.query_as_owner(leaf.oid, format('SELECT %s FROM (SELECT (%s)::%s AS %I) t',
        hubcap.text_of(column_name), coalesce(leaf.constant, 'NULL'), leaf.type_name, column_name)) value;
    EXCEPTION WHEN integrity_constraint_violation THEN
      -- For a domain that refuses NULL, only a row can tell a value that fits.
      SELECT value INTO fill FROM hubcap.query_as_owner(leaf.oid, format('SELECT %s FROM ONLY %s t LIMIT 1',
        hubcap.text_of(column_name), leaf.oid::regclass)) value;
      IF NOT FOUND THEN
        RETURN NULL;
      END IF;
    END;
  END IF;
  RETURN coalesce(to_jsonb(fill), 'null');
END $$;

-- Without fills, all rows go as inserts. With them, rows that hold anything else go as updates.
CREATE OR REPLACE FUNCTION hubcap.send_rows(rel oid, fills jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  before text;
  after text;
  varies boolean;
BEGIN
  SELECT
    format('ARRAY[%s]::text[]', string_agg(CASE WHEN fills ? attname THEN quote_nullable(fills ->> attname)
                                           ELSE hubcap.text_of(attname) END, ', ' ORDER BY attnum)),
    format('ARRAY[%s]::text[]', string_agg(hubcap.text_of(attname), ', ' ORDER BY attnum)),
    -- A column that was added without a rewrite holds one value in every row.
    bool_or(CASE WHEN fills ? attname THEN
      hubcap.has_flag('rewritten ' || rel) OR array_to_string(attmissingval, '') IS DISTINCT FROM fills ->> attname END)
  INTO before, after, varies
  FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped AND attgenerated = '';
  IF (SELECT relkind FROM pg_class WHERE oid = rel) = 'r' AND pg_relation_size(rel) > 0 AND (fills IS NULL OR varies) THEN
    INSERT INTO hubcap.outbox (kind, relid, payload)
    SELECT 'row', rel, images FROM hubcap.query_as_owner(rel, format($sql$
      SELECT json_build_array(before, after)::text
      FROM (SELECT %s AS before, %s AS after FROM ONLY %s t) images WHERE before IS DISTINCT FROM after$sql$,
      CASE WHEN fills IS NULL THEN 'NULL::text[]' ELSE before END, after, rel::regclass)) images;
    DELETE FROM hubcap.outbox;
  END IF;
END $$;

-- Whether the running statement provably has no USING, or only "USING column::type". No catalog
-- tells, and the client's text does only if no function stands between.
CREATE OR REPLACE FUNCTION hubcap.only_casts(call_stack text) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(strpos(call_stack, chr(10)) = 0 AND CASE WHEN current_query() ~ '--|/[*]' THEN current_query() ELSE regexp_replace(current_query(),
    '\m(?:ALTER|alter)\s+(?:(?:COLUMN|column)\s+)?("[^"]+"|\w+)\s+(?:TYPE|type)\s+(\w+)\s+(?:USING|using)\s+\1::\2\s*(?=[,;]|$)', '', 'g')
  END COLLATE "C" !~* 'USING', false)
$$;

-- Whether a cast leaves the text of every value as it is, or fails.
CREATE OR REPLACE FUNCTION hubcap.keeps_text(old_type text, new_type text) RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT old_type = new_type
    OR old_type IN ('smallint', 'integer', 'bigint') AND new_type ~ '^(smallint|integer|bigint|numeric|numeric\(\d+,0\))$'
    OR old_type ~ '^(smallint|integer|bigint|numeric|uuid|text|character varying)(\([\d,]+\))?$' AND new_type IN ('text', 'character varying')
    OR coalesce(substring(old_type FROM '^character varying\((\d+)\)$')::int < substring(new_type FROM '^character varying\((\d+)\)$')::int, false)
    OR coalesce(substring(old_type FROM '^numeric\(\d+,(\d+)\)$') = substring(new_type FROM '^numeric\(\d+,(\d+)\)$'), false)
$$;

-- USING can change every row and leave the description as it was.
CREATE OR REPLACE FUNCTION hubcap.on_rewrite() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  column_rewrite CONSTANT int := 4;
  rel CONSTANT oid := pg_event_trigger_table_rewrite_oid();
  call_stack text;
BEGIN
  GET DIAGNOSTICS call_stack = PG_CONTEXT;
  IF hubcap.stays_local() OR NOT EXISTS (SELECT FROM hubcap.replicated WHERE relid = rel) THEN
    RETURN;
  END IF;
  PERFORM hubcap.raise_flag('rewritten ' || rel);
  IF pg_event_trigger_table_rewrite_reason() & column_rewrite <> 0 THEN
    -- The rewrite itself touches more of pg_attribute, so the columns are noted before it.
    PERFORM hubcap.raise_flag(format('converted %s %s', rel, attnum))
    FROM hubcap.replicated, jsonb_array_elements(description -> 'columns') c, pg_attribute a
    WHERE relid = rel AND attrelid = rel AND attnum = (c ->> 'number')::int AND NOT attisdropped AND attgenerated = ''
      AND hubcap.is_own_write(a.xmin)
      AND NOT (hubcap.only_casts(call_stack) AND hubcap.keeps_text(c ->> 'type', format_type(atttypid, atttypmod)));
  END IF;
END $$;

-- The names of the columns to which the statement gave values that the other nodes cannot work out.
CREATE OR REPLACE FUNCTION hubcap.converted_columns(rel oid) RETURNS name[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF EXISTS (SELECT FROM pg_partitioned_table WHERE partrelid = rel) AND NOT EXISTS (SELECT FROM pg_partition_tree(rel) t JOIN pg_class ON oid = t.relid WHERE relkind = 'r') THEN
    -- With no rows to rewrite, nothing shows whether there was a cast.
    RETURN ARRAY(
      SELECT attname FROM hubcap.replicated, jsonb_array_elements(description -> 'columns') c, pg_attribute
      WHERE relid = rel AND attrelid = rel AND attnum = (c ->> 'number')::int AND NOT attisdropped AND attgenerated = ''
        AND NOT hubcap.keeps_text(c ->> 'type', format_type(atttypid, atttypmod)));
  END IF;
  RETURN ARRAY(
    SELECT DISTINCT attname FROM hubcap.flags('converted') detail
    JOIN pg_attribute ON attrelid = split_part(detail, ' ', 1)::oid AND attnum = split_part(detail, ' ', 2)::int
    WHERE attrelid = rel OR attrelid IN (SELECT relid FROM pg_partition_tree(rel)));
END $$;

-- Whether the change from one CREATE TYPE to the other gives stored values another text.
CREATE OR REPLACE FUNCTION hubcap.respells(was text, now text) RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT was <> now AND (was !~ $re$ AS ENUM \((E?'.*')?\)\Z$re$ OR EXISTS (
    SELECT regexp_matches(was, $re$'(?:[^']|'')*'$re$, 'g') EXCEPT SELECT regexp_matches(now, $re$'(?:[^']|'')*'$re$, 'g')))
$$;

-- RENAME VALUE, or a change to a composite type, converts the text of every column that holds the
-- type. Each node does that for itself, but what the router remembers of such a column is void.
CREATE OR REPLACE FUNCTION hubcap.note_respelt(command text, caller name, changed oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  holder record;
  steps jsonb := '[]';
BEGIN
  FOR holder IN
    WITH RECURSIVE container(type_id) AS (
      SELECT changed
      UNION
      SELECT coalesce(reltype, objid) FROM container
      JOIN pg_depend ON refclassid = 'pg_type'::regclass AND refobjid = type_id
      LEFT JOIN pg_class c ON classid = c.tableoid AND c.oid = objid
      WHERE classid = refclassid OR objsubid > 0)
    SELECT relid, description, array_agg(attname) AS names
    FROM hubcap.replicated JOIN pg_attribute ON attrelid = relid AND attgenerated = '' JOIN container ON type_id = atttypid
    WHERE EXISTS (
      SELECT FROM jsonb_array_elements(description -> 'requires') needed
      WHERE needed ->> 'kind' = 'TYPE' AND needed ->> 'name' = changed::regtype::text
        AND hubcap.respells(needed ->> 'statement', hubcap.type_statement(changed)))
    GROUP BY relid ORDER BY hubcap.depth(relid), relid
  LOOP
    PERFORM hubcap.give_up_ids(holder.relid, holder.names);
    PERFORM hubcap.record_table(holder.relid);
    steps := steps || (SELECT hubcap.step_by(caller, relid, description) || jsonb_build_object('action', 'NEW_IDS', 'before', holder.description)
                       FROM hubcap.replicated WHERE relid = holder.relid);
  END LOOP;
  PERFORM hubcap.send_steps(command, steps);
END $$;
