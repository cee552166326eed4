CREATE TABLE crate (
  name TEXT,
  weight INTEGER,
  colour TEXT
);
