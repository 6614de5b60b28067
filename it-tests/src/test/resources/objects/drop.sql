-- Drops most of what alter.sql leaves, by name and by CASCADE.
SET search_path = kinds;
DROP TRIGGER recorded ON item;
DROP POLICY theirs ON audit;
DROP RULE said ON audit;
DROP STATISTICS jointly;
DROP INDEX per_mood;
DROP MATERIALIZED VIEW sooner;
DROP VIEW named, noises;
DROP AGGREGATE tally(*);
DROP PROCEDURE tidy;
DROP FUNCTION note CASCADE;
DROP SEQUENCE loose, kinds_other.voucher;
DROP DOMAIN code;
DROP COLLATION bytewise CASCADE;
DROP EXTENSION fuzzystrmatch;
DROP TYPE mood CASCADE;
DROP SCHEMA kinds_other CASCADE;
