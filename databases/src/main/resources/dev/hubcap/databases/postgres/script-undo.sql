CREATE OR REPLACE PROCEDURE pg_temp.hubcap_differs(scn bigint, rel regclass, columns text[], expected text[], held text[], wanted text[])
LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'a row of % is no longer as SCN % left it, so nothing was undone', rel, scn
    USING DETAIL = format('Columns %s: expected %s, found %s.', columns, coalesce(expected::text, 'no row'), coalesce(held::text, 'no row')),
    HINT = 'Has this undo run already? If not, write it anew: it lists the later transactions, and --cascade undoes them too.';
END $$;

CREATE TEMP TABLE hubcap_reference (constraint_id oid PRIMARY KEY, query text, breaches bigint) ON COMMIT DROP;

-- With triggers off, so are foreign keys and deferrable constraints. This counts the breaches of those that the undo could break.
CREATE OR REPLACE PROCEDURE pg_temp.hubcap_watch(rel regclass, written text[], removed text[]) LANGUAGE plpgsql AS $$
DECLARE
  family CONSTANT oid[] := rel::oid || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(rel));
  insistent text;
  reference record;
BEGIN
  SELECT min(what) INTO insistent FROM (
    SELECT format('trigger %I', tgname) FROM pg_trigger WHERE tgrelid = rel AND tgenabled IN ('A', 'R') AND NOT tgisinternal
      AND tgtype & 28 <> 0 -- On insert, update or delete. Hubcap's own only note the user.
      AND NOT starts_with(tgfoid::regproc::text, 'hubcap.')
    UNION ALL SELECT format('rule %I', rulename) FROM pg_rewrite WHERE ev_class = rel AND ev_enabled IN ('A', 'R')) found(what);
  IF insistent IS NOT NULL THEN
    RAISE EXCEPTION 'the % on % is enabled ALWAYS or REPLICA, so it would act on the undo too. Disable it meanwhile', insistent, rel;
  END IF;
  FOR reference IN
    SELECT k.oid, format('SELECT count(*) FROM %s c WHERE num_nulls(%s) = 0 AND NOT EXISTS (SELECT FROM %s p WHERE %s)',
      (SELECT CASE relkind WHEN 'r' THEN 'ONLY ' ELSE '' END || oid::regclass FROM pg_class WHERE oid = conrelid),
      string_agg(format('c.%I', c.attname), ', '),
      (SELECT CASE relkind WHEN 'r' THEN 'ONLY ' ELSE '' END || oid::regclass FROM pg_class WHERE oid = confrelid),
      string_agg(format('p.%I OPERATOR(%s.%s) c.%I', p.attname, oprnamespace::regnamespace, oprname, c.attname)
        || CASE WHEN p.attcollation IN (0, c.attcollation) THEN '' ELSE ' COLLATE ' || p.attcollation::regcollation END, ' AND ')) AS query
    FROM pg_constraint k CROSS JOIN unnest(conkey, confkey, conpfeqop) pair(child, parent, equality)
    JOIN pg_attribute c ON c.attrelid = conrelid AND c.attnum = child
    JOIN pg_attribute p ON p.attrelid = confrelid AND p.attnum = parent
    JOIN pg_operator o ON o.oid = equality
    WHERE contype = 'f' AND conparentid = 0 AND k.oid NOT IN (SELECT constraint_id FROM pg_temp.hubcap_reference)
    GROUP BY k.oid, conrelid, confrelid
    -- A generated or newer column is in neither list, and may change with any of theirs.
    HAVING bool_or(conrelid = ANY (family) AND (c.attname = ANY (written) OR written <> '{}' AND (c.attgenerated <> '' OR c.atthasdef))
      OR confrelid = ANY (family) AND (p.attname = ANY (removed) OR removed <> '{}' AND p.attgenerated <> ''))
    UNION ALL
    SELECT k.oid, CASE WHEN conexclop IS NULL
      THEN format('SELECT coalesce(sum(n - 1), 0) FROM (SELECT count(*) n FROM ONLY %s WHERE %s GROUP BY %s) copies', rel,
        CASE WHEN pg_get_constraintdef(k.oid) LIKE 'UNIQUE NULLS NOT DISTINCT%' THEN 'true' ELSE format('num_nulls(%s) = 0', terms) END, terms)
      ELSE format('WITH held(place, %s) AS NOT MATERIALIZED (SELECT ctid, %s FROM ONLY %s WHERE %s) SELECT count(*) FROM held a JOIN held b ON a.place < b.place AND %s',
        labels, terms, rel, coalesce(pg_get_expr(indpred, indrelid), 'true'), clash) END
    FROM pg_constraint k JOIN pg_index ON indexrelid = conindid, LATERAL (
      SELECT string_agg(pg_get_indexdef(conindid, part, false), ', ' ORDER BY part) AS terms, string_agg('c' || part, ', ' ORDER BY part) AS labels,
        string_agg(format('a.c%s OPERATOR(%s.%s) b.c%1$s', part, oprnamespace::regnamespace, oprname), ' AND ') AS clash
      FROM generate_series(1, indnkeyatts) part LEFT JOIN pg_operator o ON o.oid = conexclop[part]) parts
    WHERE conrelid = rel AND contype IN ('p', 'u', 'x') AND condeferrable AND written <> '{}'
      AND k.oid NOT IN (SELECT constraint_id FROM pg_temp.hubcap_reference)
  LOOP
    EXECUTE format('INSERT INTO pg_temp.hubcap_reference VALUES ($1, $2, (%s))', reference.query) USING reference.oid, reference.query;
  END LOOP;
END $$;

CREATE OR REPLACE PROCEDURE pg_temp.hubcap_check_references() LANGUAGE plpgsql AS $$
DECLARE
  reference record;
  now bigint;
BEGIN
  FOR reference IN SELECT * FROM pg_temp.hubcap_reference JOIN pg_constraint ON oid = constraint_id LOOP
    EXECUTE reference.query INTO now;
    IF now > reference.breaches AND reference.contype <> 'f' THEN
      RAISE EXCEPTION 'the undo would break the constraint % of %, so nothing was undone', quote_ident(reference.conname), reference.conrelid::regclass
        USING ERRCODE = 'integrity_constraint_violation', HINT = 'Has this undo run already? If not, mend the rows that are in its way.';
    ELSIF now > reference.breaches THEN
      RAISE EXCEPTION 'the undo would break the foreign key % for % rows of %, so nothing was undone',
        quote_ident(reference.conname), now - reference.breaches, reference.conrelid::regclass USING ERRCODE = 'foreign_key_violation',
        HINT = format('Widen the filter to the changes of both %s and %s, or mend those rows first.',
          reference.conrelid::regclass, reference.confrelid::regclass);
    END IF;
  END LOOP;
END $$;
