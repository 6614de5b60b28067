-- Keys of several columns and of awkward types, and updates that change them.
-- Right outcome: each change finds its own row, also where the new key equals the old and is only spelt otherwise.
-- Rows: wide=2 spelt=2 caseless=1 stand_in=2 swapped=2 toasted=2
CREATE SCHEMA case_keys;
CREATE TABLE case_keys.wide (note text, raw bytea, day date, at timestamptz, list int[], bits varbit, net inet, id uuid,
  PRIMARY KEY (id, net, bits, list, at, day, raw));
INSERT INTO case_keys.wide SELECT 'new', raw, '0044-03-15 BC', 'infinity', '[0:1]={1,NULL}', '', '::1', md5('')::uuid
  FROM unnest('{"\\x","\\x00","\\x0000"}'::bytea[]) raw;
UPDATE case_keys.wide SET note = 'changed' WHERE raw = '\x00';
UPDATE case_keys.wide SET raw = '\xff', list = '{1,NULL}' WHERE raw = '\x';
DELETE FROM case_keys.wide WHERE raw = '\x0000';
CREATE TABLE case_keys.spelt (n numeric, f float8, c bpchar, note text, PRIMARY KEY (n, f, c));
INSERT INTO case_keys.spelt VALUES (1.0, 0, 'a', 'new'), ('NaN', 'NaN', '', 'new'), (2, 2, 'b', 'new');
UPDATE case_keys.spelt SET n = 1.000, f = '-0', c = 'a  ' WHERE n = 1;
UPDATE case_keys.spelt SET note = 'changed';
DELETE FROM case_keys.spelt WHERE n = 2;
CREATE EXTENSION IF NOT EXISTS citext SCHEMA public;
CREATE TABLE case_keys.caseless (k public.citext PRIMARY KEY, note text);
INSERT INTO case_keys.caseless VALUES ('Ann', 'new'), ('Bob', 'new');
UPDATE case_keys.caseless SET k = 'ANN', note = 'changed' WHERE k::text = 'Ann';
DELETE FROM case_keys.caseless WHERE k::text = 'Bob';
CREATE TABLE case_keys.stand_in (doc jsonb PRIMARY KEY, code text NOT NULL UNIQUE);
INSERT INTO case_keys.stand_in VALUES ('1.0', 'a'), ('2', 'b');
UPDATE case_keys.stand_in SET doc = '1.00', code = 'c' WHERE code = 'a';
CREATE TABLE case_keys.swapped (id int PRIMARY KEY, note text);
INSERT INTO case_keys.swapped VALUES (1, 'one'), (2, 'two');
BEGIN;
UPDATE case_keys.swapped SET id = 0 WHERE id = 1;
UPDATE case_keys.swapped SET id = 1 WHERE id = 2;
UPDATE case_keys.swapped SET id = 2 WHERE id = 0;
COMMIT;
CREATE TABLE case_keys.toasted (hits int, body text, size int GENERATED ALWAYS AS (length(body)) STORED);
INSERT INTO case_keys.toasted SELECT n, (SELECT string_agg(md5(g::text), '') FROM generate_series(1, 2000) g) FROM generate_series(1, 3) n;
UPDATE case_keys.toasted SET hits = hits * 10;
DELETE FROM case_keys.toasted WHERE hits = 20;
