"""All the SQL, a module for each subject."""
