-- Every built-in type, alone and in arrays, in a table with a key and in one without.
-- Right outcome: each value has the writer's text, and each update and delete finds its row.
-- Rows: keyed=12 bag=12
CREATE SCHEMA case_types;
CREATE TABLE case_types.sample (type text PRIMARY KEY, literals text[] NOT NULL);
INSERT INTO case_types.sample VALUES
  ('bool', ARRAY['t', 'f']),
  ('int2', ARRAY['-32768', '32767']),
  ('int4', ARRAY['-2147483648', '2147483647']),
  ('int8', ARRAY['-9223372036854775808', '9223372036854775807']),
  ('float4', ARRAY['NaN', '-0', '1e-45', '3.4028235e38', '-Infinity', '1.2345678']),
  ('float8', ARRAY['NaN', '-0', '5e-324', '1.7976931348623157e308', 'Infinity', '0.30000000000000004']),
  ('numeric', ARRAY['NaN', '2.500', '-Infinity', '1e-200', '1e300', '0.000']),
  ('money', ARRAY['-92233720368547758.08', '92233720368547758.07', '0.01']),
  ('text', ARRAY['', 'NULL', E'\\N\t\r\n\\.', '{"a",''b''} ? %s $1', '🦊 雪 שלום', E' \x01\x7f ']),
  ('varchar', ARRAY['', 'trailing  ']),
  ('bpchar', ARRAY['', 'trailing  ', ' x']),
  ('name', ARRAY['', repeat('n', 63)]),
  ('char', ARRAY['a', '', '\', '"']),
  ('bytea', ARRAY['\x', '\x005c0aff', '\x5c7834']),
  ('bit', ARRAY['0', '1', '00101']),
  ('varbit', ARRAY['', '000', '100000001']),
  ('date', ARRAY['4713-01-01 BC', '5874897-12-31', 'infinity', '-infinity', '0001-02-03', '1582-10-10']),
  ('time', ARRAY['24:00', '00:00', '23:59:59.999999']),
  ('timetz', ARRAY['24:00+15:59', '00:00-15:59', '01:02:03.000004+05:45:30']),
  ('timestamp', ARRAY['4713-01-01 00:00 BC', '294276-12-31 23:59:59.999999', 'infinity', '2025-03-09 02:30', '0001-12-31 23:59 BC']),
  ('timestamptz', ARRAY['4713-01-01 00:00+00 BC', '294276-12-30 23:59:59.999999+00', '-infinity', '2025-11-02 01:30-04', '1883-01-02 12:00+00']),
  ('interval', ARRAY['1 month', '30 days', '-1 day +02:00', '-1 year -2 mons +3 days -00:00:00.000001', '178000000 years', '-1 day -02:00']),
  ('uuid', ARRAY['00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffff00']),
  ('json', ARRAY[' { "a" : 1,  "a": 2.50 } ', 'null', '"\u0000 \ud83e\udd8a"', E'[\n1e400]']),
  ('jsonb', ARRAY['{"b": 1.10, "a": [null, "\"\\"]}', 'null', '1e100', '""']),
  ('jsonpath', ARRAY['$.a[*] ? (@ > 1.50)', 'strict $."b c"']),
  ('xml', ARRAY['<a  b=''1''>&amp;<![CDATA[<]]></a>', 'text <b/> only', '', '<?xml version="1.1" standalone="yes"?><c/>', '<!DOCTYPE d><d/>']),
  ('inet', ARRAY['10.1.2.3', '10.1.2.3/8', '::ffff:1.2.3.4/120']),
  ('cidr', ARRAY['10/8', '::/0', '10.1.2.3/32']),
  ('macaddr', ARRAY['08:00:2b:01:02:03', 'ff:ff:ff:ff:ff:ff']),
  ('macaddr8', ARRAY['08:00:2b:01:02:03:04:05', '08:00:2b:01:02:03']),
  ('point', ARRAY['(0.30000000000000004,-0)', '(NaN,Infinity)']),
  ('line', ARRAY['{1,-1,0.30000000000000004}', '{0,1,2}']),
  ('lseg', ARRAY['[(1,2),(3,4.000000000000001)]', '[(0,0),(0,0)]']),
  ('box', ARRAY['(1,2),(3,4.000000000000001)', '(0,0),(0,0)']),
  ('path', ARRAY['[(1,2),(3,4)]', '((1,2),(3,4))']),
  ('polygon', ARRAY['((0,0),(1,1),(1e-300,2))', '((0,0))']),
  ('circle', ARRAY['<(1,2),0.30000000000000004>', '<(0,0),0>']),
  ('tsvector', ARRAY['', '''it''''s'':1A,2 ''b\\c'':3']),
  ('tsquery', ARRAY['a:*AB & !(b | c) <2> d', '''it''''s''']),
  ('int4range', ARRAY['empty', '(,)', '[1,2147483647)']),
  ('int8range', ARRAY['empty', '(,5]']),
  ('numrange', ARRAY['(0.10,0.200]', '[-Infinity,NaN]']),
  ('daterange', ARRAY['[0044-03-15 BC,infinity]', '[2025-02-03,)']),
  ('tsrange', ARRAY['["2025-02-03 04:05:06.000007",)', 'empty']),
  ('tstzrange', ARRAY['(-infinity,"2025-02-03 04:05+06"]', '(,)']),
  ('int4multirange', ARRAY['{}', '{[1,3),[5,)}']),
  ('int8multirange', ARRAY['{}', '{(,0),[5,6)}']),
  ('nummultirange', ARRAY['{[1.0,1.00]}', '{(,)}']),
  ('datemultirange', ARRAY['{[2025-02-03,2025-03-02)}', '{}']),
  ('tsmultirange', ARRAY['{["2025-02-03 04:05",infinity)}', '{}']),
  ('tstzmultirange', ARRAY['{["2025-02-03 04:05+06",)}', '{}']),
  ('oid', ARRAY['0', '4294967295']),
  ('tid', ARRAY['(0,0)', '(4294967295,65535)']),
  ('xid', ARRAY['0', '4294967295']),
  ('xid8', ARRAY['0', '18446744073709551615']),
  ('cid', ARRAY['0', '4294967295']),
  ('pg_lsn', ARRAY['0/0', 'FFFFFFFF/FFFFFFFF']),
  ('pg_snapshot', ARRAY['10:20:10,14', '1:1:']),
  ('txid_snapshot', ARRAY['10:20:10,14', '1:1:']),
  ('int2vector', ARRAY['1 -2 3', '7']),
  ('oidvector', ARRAY['1 2 3', '7']),
  ('refcursor', ARRAY['a cursor', '']),
  ('aclitem', ARRAY['=r/pg_monitor', 'pg_monitor=ar*w/pg_monitor']),
  -- These travel as names, and so point at the same object though its OID differs.
  ('regclass', ARRAY['case_types.sample', 'pg_class']),
  ('regtype', ARRAY['case_types.sample', 'int4[]']),
  ('regnamespace', ARRAY['case_types', 'pg_catalog']),
  ('regproc', ARRAY['now', 'pi']),
  ('regprocedure', ARRAY['abs(int4)', 'now()']),
  ('regoper', ARRAY['||/', '|/']),
  ('regoperator', ARRAY['+(int4,int4)', '-(NONE,int8)']),
  ('regconfig', ARRAY['english', 'simple']),
  ('regdictionary', ARRAY['english_stem', 'simple']),
  ('regcollation', ARRAY['"C"', '"POSIX"']),
  ('regrole', ARRAY['pg_monitor', 'pg_read_all_data']);
DO $$
BEGIN
  -- Row n holds each type's nth value, and an array of all its values from the nth on.
  EXECUTE format('CREATE TABLE case_types.keyed (n int PRIMARY KEY, %s)', (
    SELECT string_agg(format('%1$I pg_catalog.%1$I, %2$I pg_catalog.%1$I[]', type, type || '[]'), ', ' ORDER BY type)
    FROM case_types.sample));
  CREATE TABLE case_types.bag (LIKE case_types.keyed);
  EXECUTE format('INSERT INTO case_types.keyed SELECT n, %s FROM generate_series(1, 18) n', (
    SELECT string_agg(format(
      '(%1$L::text[])[1 + n %% %2$s]::pg_catalog.%3$I, (%1$L::text[] || NULL::text)[1 + n %% %2$s:]::pg_catalog.%3$I[]',
      literals, cardinality(literals), type), ', ' ORDER BY type)
    FROM case_types.sample));
  INSERT INTO case_types.bag SELECT * FROM case_types.keyed;
END $$;
DO $$
DECLARE
  names text := (SELECT string_agg(format('%I, %I', type, type || '[]'), ', ') FROM case_types.sample);
BEGIN
  EXECUTE format('UPDATE case_types.keyed t SET (%1$s) = (SELECT %1$s FROM case_types.keyed WHERE n = t.n + 1) WHERE n > 6', names);
  EXECUTE format('UPDATE case_types.bag t SET (%1$s) = (SELECT %1$s FROM case_types.bag WHERE n = t.n + 1) WHERE n > 6', names);
END $$;
DELETE FROM case_types.keyed WHERE n BETWEEN 7 AND 12;
DELETE FROM case_types.bag WHERE n BETWEEN 7 AND 12;
