"""What only `manille serve` does to its process. An embedded Manille does none of it."""
