"""The two databases behind one interface, their migrations, and group commit."""
