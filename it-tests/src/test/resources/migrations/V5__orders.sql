ALTER TABLE purchase RENAME TO orders;
ALTER SEQUENCE purchase_id_seq RENAME TO orders_id_seq;
ALTER INDEX purchase_pkey RENAME TO orders_pkey;
ALTER TABLE orders ALTER placed TYPE date USING placed::date;
ALTER TABLE orders ADD CONSTRAINT recent CHECK (placed > '2000-01-01') NOT VALID;
ALTER TABLE orders VALIDATE CONSTRAINT recent;
INSERT INTO orders (customer_id, total, placed) SELECT min(id), 1, '2025-02-01' FROM customer;
