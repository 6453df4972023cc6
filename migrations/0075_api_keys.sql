-- Each key has a row in `users`, which bears its name and is closed from the start, so that nobody can log in to it.
-- Whatever records who did something, such as an act or an order's step, thereby names a key as it names a person.
CREATE TABLE api_keys (
  id           BIGINT UNSIGNED NOT NULL PRIMARY KEY,
  -- SHA-256 of the key, which is itself kept nowhere.
  digest       BINARY(32) NOT NULL,
  -- Its last characters, by which a person can tell which key a program holds.
  last_four    CHAR(4) CHARACTER SET ascii NOT NULL,
  made_by      BIGINT UNSIGNED NOT NULL,
  -- Absent for a key of the whole site.
  shop_id      BIGINT UNSIGNED,
  read_only    BOOLEAN NOT NULL,
  last_used_at DATETIME(3),
  revoked_at   DATETIME(3),
  UNIQUE KEY by_digest (digest),
  KEY of_shop (shop_id, revoked_at),
  FOREIGN KEY (id) REFERENCES users (id),
  FOREIGN KEY (made_by) REFERENCES users (id),
  FOREIGN KEY (shop_id) REFERENCES shops (id)
) CHARACTER SET utf8mb4;

-- One row. It signs keys and the tokens of sessions, so that a made-up one is refused without a query.
-- It opens nothing by itself.
CREATE TABLE signing_secret (
  secret CHAR(64) CHARACTER SET ascii NOT NULL PRIMARY KEY
);
INSERT INTO signing_secret VALUES (HEX(RANDOM_BYTES(32)));
