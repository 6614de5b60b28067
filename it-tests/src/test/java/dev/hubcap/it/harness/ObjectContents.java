package dev.hubcap.it.harness;

import java.util.List;

/**
 * A dump of schemas' objects that reads the same on every version, which pg_dump's does not. It
 * uses none of Hubcap's functions. Superusers and replication users all count as one.
 */
public final class ObjectContents {
  // Versions differ in how they qualify a query's columns, and only 17 and later have MAINTAIN.
  private static final String LINES =
      """
      WITH schemas AS (SELECT oid FROM pg_namespace WHERE nspname ~ '%s'),
      roles AS (
        SELECT oid, CASE WHEN rolsuper OR rolreplication THEN 'admin' ELSE rolname END AS name FROM pg_roles
        UNION ALL SELECT 0, 'public'),
      relations AS (SELECT tableoid AS class, * FROM pg_class WHERE relnamespace IN (TABLE schemas)),
      objects(class, id, sub, owner, acl, facts) AS (
        SELECT tableoid, oid, 0, nspowner, nspacl, '' FROM pg_namespace WHERE oid IN (TABLE schemas)
        UNION ALL SELECT class, oid, 0, relowner, relacl, concat_ws(' ', reloptions, relrowsecurity, relispopulated,
          pg_get_viewdef(oid), pg_get_indexdef(oid), (SELECT concat_ws(' ', seqtypid::regtype, seqincrement, seqmin, seqmax, seqcache) FROM pg_sequence WHERE seqrelid = oid),
          (SELECT pg_describe_object(refclassid, refobjid, refobjsubid) FROM pg_depend WHERE relkind = 'S' AND objid = oid AND deptype = 'a')) FROM relations
        UNION ALL SELECT class, r.oid, attnum, NULL, attacl, concat_ws(' ', format_type(atttypid, atttypmod), attcollation::regcollation, pg_get_expr(adbin, adrelid))
          FROM relations r JOIN pg_attribute ON attrelid = r.oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
          WHERE attnum > 0 AND NOT attisdropped AND relkind NOT IN ('i', 'I', 'S')
        UNION ALL SELECT p.tableoid, oid, 0, proowner, coalesce(proacl, acldefault('f', proowner)),
          CASE prokind WHEN 'a' THEN concat_ws(' ', aggtransfn, agginitval, proparallel) ELSE pg_get_functiondef(oid) END
          FROM pg_proc p LEFT JOIN pg_aggregate ON aggfnoid = oid WHERE pronamespace IN (TABLE schemas)
        UNION ALL SELECT tableoid, oid, 0, typowner, coalesce(typacl, acldefault('T', typowner)), concat_ws(' ', typtype, typnotnull, pg_get_expr(typdefaultbin, 0),
          ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder), (SELECT rngsubdiff FROM pg_range WHERE rngtypid = t.oid))
          FROM pg_type t WHERE typnamespace IN (TABLE schemas) AND typtype IN ('d', 'e', 'r')
        UNION ALL SELECT tableoid, oid, 0, NULL, NULL, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace IN (TABLE schemas) AND contype = 'c'
        UNION ALL SELECT tableoid, oid, 0, NULL, NULL, concat(pg_get_triggerdef(oid), tgenabled) FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM relations) AND tgfoid >= 16384
        UNION ALL SELECT tableoid, oid, 0, NULL, NULL, concat(pg_get_ruledef(oid), ev_enabled) FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM relations) AND rulename <> '_RETURN'
        UNION ALL SELECT tableoid, oid, 0, NULL, NULL, concat_ws(' ', polcmd, polpermissive, polroles::regrole[], pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))
          FROM pg_policy WHERE polrelid IN (SELECT oid FROM relations)
        UNION ALL SELECT tableoid, oid, 0, stxowner, NULL, concat(pg_get_statisticsobjdef(oid), nullif(stxstattarget, -1)) FROM pg_statistic_ext WHERE stxnamespace IN (TABLE schemas)
        UNION ALL SELECT tableoid, oid, 0, collowner, NULL, collcollate FROM pg_collation WHERE collnamespace IN (TABLE schemas)
        UNION ALL SELECT tableoid, oid, 0, NULL, NULL, extnamespace::regnamespace::text FROM pg_extension WHERE extnamespace IN (TABLE schemas)
        UNION ALL SELECT tableoid, oid, 0, NULL, defaclacl, '' FROM pg_default_acl WHERE defaclnamespace IN (TABLE schemas))
      SELECT concat_ws(' ', type, identity, (SELECT name FROM roles WHERE oid = owner), regexp_replace(facts, '\\m(item|named)\\.(?=\\w)', '', 'g'),
        (SELECT description FROM pg_description WHERE (classoid, objoid, objsubid) = (class, id, sub) AND type <> 'extension'),
        ARRAY(SELECT concat_ws(' ', holder.name, privilege_type, is_grantable, giver.name)
              FROM aclexplode(nullif(acl, '{}')) JOIN roles holder ON holder.oid = grantee JOIN roles giver ON giver.oid = grantor
              WHERE holder.name <> 'admin' AND grantee IS DISTINCT FROM owner AND privilege_type <> 'MAINTAIN' ORDER BY 1))
      FROM objects, pg_identify_object(class, id, sub)
      WHERE NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = (class, id) AND (deptype = 'e' OR deptype = 'i' AND class = 'pg_proc'::regclass))
      """;

  private ObjectContents() {}

  /** The schemas are those whose names match a regular expression. */
  public static List<String> of(Node node, String schemas) {
    return node.query(LINES.formatted(schemas));
  }
}
