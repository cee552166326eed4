CREATE TABLE crate (
  name TEXT
);
