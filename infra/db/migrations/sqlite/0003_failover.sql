-- A node writes here to find out whether it can write.
CREATE TABLE write_probe (
    id     integer PRIMARY KEY,
    at     bigint  NOT NULL,
    filler blob
);
