CREATE SCHEMA audit;
CREATE TABLE audit.log (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), at timestamptz NOT NULL DEFAULT clock_timestamp(), entry jsonb);
CREATE FUNCTION audit.record() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO audit.log (entry) VALUES (to_jsonb(NEW));
  RETURN NULL;
END $$;
CREATE TRIGGER audited AFTER INSERT OR UPDATE ON purchase FOR EACH ROW EXECUTE FUNCTION audit.record();
CREATE VIEW open_purchase AS SELECT p.id, c.full_name, c.fax, p.total FROM purchase p JOIN customer c ON c.id = p.customer_id WHERE state = 'new';
