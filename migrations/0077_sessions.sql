-- The sessions that are open. Requests read Redis's copy, and come here only for one that Redis lacks.
CREATE TABLE sessions (
  -- The low 32 bits of the user's id, with which their tokens begin.
  user_tag     INT UNSIGNED NOT NULL,
  digest       CHAR(32) CHARACTER SET ascii NOT NULL,
  -- Not `user_id`: an import that gives an account another id must not carry its sessions over.
  holder       BIGINT UNSIGNED NOT NULL,
  -- It slides in Redis, from which the sweeper copies it at `check_at`.
  expires_at   DATETIME(3) NOT NULL,
  check_at     DATETIME(3) NOT NULL,
  -- The user's lane, only for a session from before this table. Those are read back a lane at a time.
  earlier_lane SMALLINT UNSIGNED,
  PRIMARY KEY (user_tag, digest),
  KEY to_check (check_at),
  KEY earlier (earlier_lane)
);

-- When a session of each user last ended. A Redis that is rolled back to before then may have it again.
CREATE TABLE session_endings (
  holder   BIGINT UNSIGNED NOT NULL PRIMARY KEY,
  -- The user's lane, whose keys share a slot of Redis.
  lane     SMALLINT UNSIGNED NOT NULL,
  ended_at DATETIME(3) NOT NULL,
  KEY of_lane (lane, ended_at)
);
INSERT INTO session_endings
SELECT id, id % 1024, IFNULL(closed_at, banned_at) FROM users WHERE banned_at IS NOT NULL OR closed_at IS NOT NULL;

-- One row. The users below this id may have sessions from before these tables, which the sweeper has yet to store.
CREATE TABLE session_adoption (
  below BIGINT UNSIGNED NOT NULL PRIMARY KEY
);
-- Above every id, since the previous release goes on registering people until the new one serves.
INSERT INTO session_adoption SELECT IF(MAX(id) IS NULL, 0, 9223372036854775807) FROM users;
