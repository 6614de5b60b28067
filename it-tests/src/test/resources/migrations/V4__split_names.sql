UPDATE purchase SET state = 'shipped' WHERE total > 20;
ALTER TABLE customer ADD first_name text, ADD last_name text, ADD token uuid NOT NULL DEFAULT gen_random_uuid();
UPDATE customer SET first_name = split_part(full_name, ' ', 1), last_name = split_part(full_name, ' ', 2);
ALTER TABLE customer ALTER last_name SET NOT NULL;
ALTER TABLE customer DROP full_name CASCADE, DROP fax CASCADE;
ALTER TABLE customer RENAME mail TO email;
