-- Each sequence with the columns that own it or draw their default from it.
SELECT objid AS seqid, refobjid AS relid, refobjsubid AS column_number, true AS owned
FROM pg_depend JOIN pg_sequence ON seqrelid = objid
WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND deptype IN ('a', 'i')
UNION ALL
SELECT refobjid, adrelid, adnum, false
FROM pg_attrdef d JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid JOIN pg_sequence ON seqrelid = refobjid
WHERE refclassid = 'pg_class'::regclass
