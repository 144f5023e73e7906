"""The ledgers as a folder of files, and back. Seals are verified in SQL, by the package's macros."""
