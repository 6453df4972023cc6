ALTER TABLE sales
  ADD COLUMN has_line BOOLEAN NOT NULL DEFAULT FALSE,
  -- Who gives the units out. Redis picks winners only in a `race`.
  ADD COLUMN sold_by ENUM ('race', 'handover', 'line', 'draw') NOT NULL DEFAULT 'race';

-- This row is the lock of a line. It is apart from the sale's, so that joining does not hold up the sale's counter.
CREATE TABLE sale_lines (
  voucher_id        BIGINT UNSIGNED NOT NULL PRIMARY KEY,
  -- Who may enter.
  needs_phone       BOOLEAN NOT NULL,
  registered_before DATETIME(3),
  -- The highest position that was given out, and the one up to which the line has been served.
  last_position     INT UNSIGNED NOT NULL DEFAULT 0,
  served_through    INT UNSIGNED NOT NULL DEFAULT 0,
  waiting           INT UNSIGNED NOT NULL DEFAULT 0,
  FOREIGN KEY (voucher_id) REFERENCES sales (voucher_id) ON DELETE CASCADE,
  CONSTRAINT waiting_behind_the_served CHECK (served_through + waiting <= last_position)
);

-- Each turn that somebody has stood in a line. No foreign keys, since a draw writes a million of these at once.
CREATE TABLE line_turns (
  voucher_id BIGINT UNSIGNED NOT NULL,
  -- From 1, with no gaps. It never changes.
  position   INT UNSIGNED NOT NULL,
  user_id    BIGINT UNSIGNED NOT NULL,
  joined_at  DATETIME(3) NOT NULL,
  status     ENUM ('waiting', 'offered', 'skipped', 'left') NOT NULL DEFAULT 'waiting',
  ended_at   DATETIME(3),
  order_id   BIGINT UNSIGNED,
  PRIMARY KEY (voucher_id, position),
  KEY of_person (voucher_id, user_id),
  CONSTRAINT an_offer_is_an_order CHECK ((status = 'offered') = (order_id IS NOT NULL))
);

-- How many turns have ended, by position, as a Fenwick tree. Somebody's place is their position less those before it.
CREATE TABLE line_departures (
  voucher_id BIGINT UNSIGNED NOT NULL,
  node       INT UNSIGNED NOT NULL,
  turns      INT UNSIGNED NOT NULL,
  PRIMARY KEY (voucher_id, node)
);

CREATE TABLE draws (
  voucher_id       BIGINT UNSIGNED NOT NULL PRIMARY KEY,
  draw_at          DATETIME(3) NOT NULL,
  -- Secret until the draw is made.
  seed             CHAR(64) CHARACTER SET ascii NOT NULL,
  -- Absent if the draw has no beacon.
  beacon_round     BIGINT UNSIGNED,
  -- Each step of the draw fills in one of the following, in this order. Counting the entries freezes them.
  entries          INT UNSIGNED,
  digest           CHAR(64) CHARACTER SET ascii,
  beacon_signature CHAR(96) CHARACTER SET ascii,
  -- How many of the entries have their turn in the line.
  placed           INT UNSIGNED NOT NULL DEFAULT 0,
  drawn_at         DATETIME(3),
  KEY undrawn (drawn_at, draw_at),
  FOREIGN KEY (voucher_id) REFERENCES sale_lines (voucher_id) ON DELETE CASCADE,
  CONSTRAINT drawn_whole CHECK (drawn_at IS NULL OR placed <=> entries)
);

CREATE TABLE draw_entries (
  voucher_id BIGINT UNSIGNED NOT NULL,
  number     CHAR(32) CHARACTER SET ascii NOT NULL,
  user_id    BIGINT UNSIGNED NOT NULL,
  -- If the draw needs a phone. A phone can be moved from account to account, and must not enter with each.
  phone_hash BINARY(16),
  PRIMARY KEY (voucher_id, number),
  -- These do not begin with the sale. MySQL would take such a key for each page of numbers, and read all the entries.
  UNIQUE KEY one_entry_per_person (user_id, voucher_id),
  UNIQUE KEY one_entry_per_phone (phone_hash, voucher_id),
  FOREIGN KEY (voucher_id) REFERENCES draws (voucher_id) ON DELETE CASCADE
);

-- The frozen numbers, as they are published.
CREATE TABLE draw_parts (
  voucher_id BIGINT UNSIGNED NOT NULL,
  -- From 1.
  part       INT UNSIGNED NOT NULL,
  numbers    MEDIUMTEXT CHARACTER SET ascii NOT NULL,
  PRIMARY KEY (voucher_id, part),
  FOREIGN KEY (voucher_id) REFERENCES draws (voucher_id) ON DELETE CASCADE
);
