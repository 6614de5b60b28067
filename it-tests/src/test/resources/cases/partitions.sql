-- Partitions and inheritance, with rows that move, and TRUNCATE of parts and wholes.
-- Right outcome: each row is in the writer's partition or child, and TRUNCATE empties only what it did there.
-- Rows: low=1 high_0=1 rest=1 animal=0 dog=2 owner=1 pet=0 log_a=1
CREATE SCHEMA case_partitions;
CREATE TABLE case_partitions.event (id int PRIMARY KEY, note text DEFAULT 'none') PARTITION BY RANGE (id);
CREATE TABLE case_partitions.low PARTITION OF case_partitions.event (note DEFAULT 'low', CHECK (id > -5)) FOR VALUES FROM (MINVALUE) TO (10);
CREATE TABLE case_partitions.high PARTITION OF case_partitions.event FOR VALUES FROM (10) TO (20) PARTITION BY HASH (id);
CREATE TABLE case_partitions.high_0 PARTITION OF case_partitions.high FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE case_partitions.rest PARTITION OF case_partitions.event DEFAULT;
CREATE INDEX ON case_partitions.event (note);
CREATE TABLE case_partitions.remark (event int REFERENCES case_partitions.event);
INSERT INTO case_partitions.event VALUES (1), (11), (21);
INSERT INTO case_partitions.remark VALUES (1);
TRUNCATE case_partitions.event CASCADE;
INSERT INTO case_partitions.event VALUES (2), (3), (22);
UPDATE case_partitions.event SET id = 12 WHERE id = 2;
CREATE TABLE case_partitions.log (day date, kind text) PARTITION BY LIST (day);
CREATE TABLE case_partitions.log_a PARTITION OF case_partitions.log FOR VALUES IN ('2025-02-03', NULL);
CREATE TABLE case_partitions.log_b PARTITION OF case_partitions.log FOR VALUES IN ('2025-03-02');
INSERT INTO case_partitions.log VALUES ('2025-02-03', 'a'), ('2025-03-02', 'b');
TRUNCATE case_partitions.log_b;
CREATE TABLE case_partitions.animal (id int PRIMARY KEY, name text NOT NULL CHECK (name <> ''));
CREATE TABLE case_partitions.dog (tricks int) INHERITS (case_partitions.animal);
INSERT INTO case_partitions.animal VALUES (1, 'any'), (2, 'other');
INSERT INTO case_partitions.dog VALUES (1, 'rex', 3), (2, 'fido', 0);
UPDATE case_partitions.animal SET name = upper(name) WHERE id = 1;
DELETE FROM ONLY case_partitions.animal WHERE id = 2;
TRUNCATE ONLY case_partitions.animal;
CREATE TABLE case_partitions.owner (id int PRIMARY KEY);
CREATE TABLE case_partitions.pet (owner int REFERENCES case_partitions.owner DEFERRABLE);
BEGIN;
INSERT INTO case_partitions.owner VALUES (1);
INSERT INTO case_partitions.pet VALUES (1);
TRUNCATE case_partitions.owner CASCADE;
INSERT INTO case_partitions.owner VALUES (1);
COMMIT;
