"""Plain records that every layer shares. They import only the standard library."""
